"""Drives headless Chromium over its DevTools pipe, which needs no driver and no socket."""

import json
import os
import select
import shutil
import subprocess
import tempfile

from support.job import LIMIT, kill_tree

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND",
         "--remote-debugging-pipe", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
KEY_CODES = dict(Tab=9, Enter=13, Escape=27, End=35, Home=36, ArrowLeft=37, ArrowUp=38,
                 ArrowRight=39, ArrowDown=40)


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(prefix="mpireq-browser-")
        # It reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null </dev/null', "sh", CHROMIUM, *FLAGS,
             f"--user-data-dir={self.profile.name}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread = b""
        self.events = []
        self.sent = 0
        self.session = {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.stdin.close()  # which tells it to end
        try:
            self.process.wait(LIMIT)
        finally:
            kill_tree(self.process)
            self.process.stdout.close()
            shutil.rmtree(self.profile.name, ignore_errors=True)
            self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.process.stdout], [], [], LIMIT)
            more = ready and self.process.stdout.read(1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended, or does not answer")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method, **parameters):
        self.sent += 1
        command = dict(id=self.sent, method=method, params=parameters, **self.session)
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.sent:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def heard(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, width=1280, height=800, scheme="light"):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setEmulatedMedia",
                  features=[dict(name="prefers-color-scheme", value=scheme)])
        self.send("Page.setLifecycleEventsEnabled", enabled=True)
        self.events.clear()
        loader = self.send("Page.navigate", url=path.as_uri())["loaderId"]
        while not any((event["name"], event["loaderId"]) == ("load", loader)
                      for event in self.heard("Page.lifecycleEvent")):
            self.receive()

    def faults(self):
        """Exceptions, and what the browser refused or complained of."""
        return self.heard("Runtime.exceptionThrown", "Log.entryAdded",
                          "Page.javascriptDialogOpening")

    def evaluate(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['result']}")
        return answer["result"].get("value")

    def each(self, selector, expression="it.textContent"):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => {expression})")

    def text(self, selector):
        (text,) = self.each(selector)
        return text

    def press(self, *keys):
        """Each is one letter or the name of a key."""
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            for kind in ("keyDown", "keyUp"):
                self.send("Input.dispatchKeyEvent", type=kind, key=key, text=text,
                          windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def tab_to(self, selector):
        for _ in range(200):
            self.press("Tab")
            if self.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        raise AssertionError(f"the Tab key never reaches {selector}")

    def point_at(self, selector, click=False):
        ((x, y),) = self.each(selector, """{
            it.scrollIntoView({block: "center"});
            const box = it.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2]; }""")
        for kind in ["mouseMoved", *(["mousePressed", "mouseReleased"] if click else [])]:
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, clickCount=1,
                      button="none" if kind == "mouseMoved" else "left")
