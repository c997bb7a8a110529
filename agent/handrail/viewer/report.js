// Everything from the run reaches the page through textContent, never as markup.
const $ = (id) => document.getElementById(id);
const steps = JSON.parse($("steps").textContent);
const TROUBLE = ["failed", "refused", "doubtful", "declined", "unanswered", "unknown"];
let current = 0;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function draw({ label, path }) {
  const [x, y] = path[0];
  const shapes = [shape("circle", { cx: x, cy: y, r: 14 }), shape("text", { x: x + 16, y: y - 12 }, label)];
  if (path.length > 1) {
    const [cx, cy] = path.at(-1);
    shapes.push(shape("polyline", { points: path.join(" ") }), shape("circle", { cx, cy, r: 5 }));
  }
  return shapes;
}

const title = (step) => step.title || (step.number ? `Step ${step.number}` : "Start");
const duration = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
const frameUrl = (name) => (/^frames\/\w+\.(png|jpeg)$/.test(name) ? name : "");

function show(index, wantAfter = false) {
  $("strip").children[current].ariaCurrent = false;
  current = Math.max(0, Math.min(steps.length - 1, index));
  const step = steps[current];
  const after = wantAfter && Boolean(step.after);
  $("heading").textContent = title(step);
  $("frame").setAttribute("href", frameUrl(after ? step.after : step.before));
  $("marks").replaceChildren(...(after ? [] : step.marks.flatMap(draw)));
  $("before").ariaPressed = !after;
  $("after").ariaPressed = after;
  $("after").disabled = !step.after;
  $("location").textContent = step.location;
  const timing = [`model ${duration(step.model_seconds)}`, `runtime ${duration(step.runtime_seconds)}`];
  if (step.waiting_seconds) timing.push(`approval ${duration(step.waiting_seconds)}`);
  if (step.cost !== null) timing.push(`$${step.cost.toFixed(4)}`);
  $("timing").replaceChildren(...timing.map((text) => make("span", {}, text)));
  $("lines").replaceChildren(
    ...step.lines.map(({ kind, text }) => make("li", { className: kind }, make("b", {}, kind), make("span", {}, text))),
  );
  const thumbnail = $("strip").children[current];
  thumbnail.ariaCurrent = true;
  thumbnail.scrollIntoView({ inline: "nearest", block: "nearest" });
}

// A thumbnail loads only when it scrolls into view, so a long run opens at once.
const thumbnails = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting && target.dataset.frame) target.firstChild.src = target.dataset.frame;
  }
});
steps.forEach((step, index) => {
  const className = step.lines.some((line) => TROUBLE.includes(line.kind)) ? "trouble" : "";
  const button = make("button", { className, onclick: () => show(index) }, make("img", { alt: "" }), title(step));
  button.dataset.frame = frameUrl(step.after || step.before);
  $("strip").append(button);
  thumbnails.observe(button);
});

$("before").onclick = () => show(current);
$("after").onclick = () => show(current, true);
addEventListener("keydown", (event) => {
  const jump = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -steps.length, End: steps.length, a: 0, b: 0 };
  if (!(event.key in jump) || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  show(current + jump[event.key], event.key === "a");
});
show(Math.min(1, steps.length - 1));
