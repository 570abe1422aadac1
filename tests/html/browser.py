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
KEY_CODES = dict(Tab=9, Enter=13, Escape=27, PageUp=33, PageDown=34, End=35, Home=36, ArrowLeft=37,
                 ArrowUp=38, ArrowRight=39, ArrowDown=40)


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

    def resize(self, width):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=800,
                  deviceScaleFactor=1, mobile=False)

    def open(self, path, width=1280, scheme="light"):
        self.resize(width)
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

    def spot(self, selector, across=0.5, down=0.5):
        """Scrolls to the one element, and gives the point at those shares of its size."""
        (point,) = self.each(selector, f"""{{
            it.scrollIntoView({{block: "center"}});
            const box = it.getBoundingClientRect();
            return {{x: box.x + box.width * {across}, y: box.y + box.height * {down}}}; }}""")
        return point

    def mouse(self, kind, point, button="left"):
        self.send("Input.dispatchMouseEvent", type=kind, clickCount=1, button=button, **point)

    def point_at(self, selector, click=False, **shares):
        point = self.spot(selector, **shares)
        self.mouse("mouseMoved", point, "none")
        if click:
            self.mouse("mousePressed", point)
            self.mouse("mouseReleased", point)

    def touch(self, *points):
        """One finger comes down at the first point, and leaves at the last."""
        for index, point in enumerate(points):
            self.send("Input.dispatchTouchEvent", type="touchMove" if index else "touchStart",
                      touchPoints=[point])
        self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def tap(self, selector, **shares):
        self.touch(self.spot(selector, **shares))

    def drag(self, selector, start, end, by_touch=False):
        points = [self.spot(selector, across) for across in (start, (start + end) / 2, end)]
        if by_touch:
            self.touch(*points)
            return
        for kind, point in zip(("mousePressed", "mouseMoved", "mouseReleased"), points):
            self.mouse(kind, point)
