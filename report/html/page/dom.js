// Makes elements. Text enters the page only here, as text nodes and attribute values.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on"))
      element.addEventListener(name.slice(2), value);
    else
      element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child));
  return element;
}

// el("p.faint", {title: "..."}, children...). A child that is false or empty is skipped.
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter((name) => name));
  return fill(element, attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Text in which no "file:line" breaks across lines, unless it is wider than a line.
const prose = (text) => text.split(/(?<![^\s/])([^\s/]+:\d+)/)
                          .map((part, index) => (index % 2 ? el("span.whole", {}, part) : part));

// A second line in the name of a row.
const remark = (...content) => el("span.caller", {}, content);

function section(id, title, subtitle, controls, ...content) {
  return el(
    "section", {id, "aria-label": title},
    el("div.heading", {}, el("h2", {}, title), el("p", {}, subtitle), controls), content);
}

// Two buttons, of which the first starts pressed.
function choice(names, onChoose) {
  const buttons = names.map(
    (name, index) => el(
      "button", {
        "aria-pressed": index === 0,
        onclick(event) {
          for (const button of buttons) button.ariaPressed = button === event.currentTarget;
          onChoose(name);
        },
      },
      name));
  return el("div.choice", {}, buttons);
}

function legend(entries) {
  return el(
    "div.legend", {},
    entries.map(
      ([colour, name]) => el("span", {}, el("i", {style: `background: var(--${colour})`}), name)));
}

function meter(share) {
  return el("span.meter", {}, el("span", {style: `width: ${Math.min(share, 1) * 100}%`}));
}

// The first few items, and a button for the rest.
function firstFew(items, few, render) {
  const more = items.length > few &&
    el("button.more", {
                 onclick() {
                   const rest = items.slice(few).map(render);
                   more.replaceWith(...rest);
                   rest[0].tabIndex = -1;
                   rest[0].focus();
                 },
               },
       `Show ${commas(items.length - few)} more`);
  return [items.slice(0, few).map(render), more];
}
