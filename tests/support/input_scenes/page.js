// Shows the scene that the test asks for, and reports what happened in it. All lengths are CSS pixels.
const $ = (id) => document.getElementById(id);
let events = [];
let ink = [];

const TYPES = "keydown keyup mousedown mouseup mousemove click dblclick auxclick drop dragend";
for (const type of TYPES.split(" ")) {
  addEventListener(type, (event) => {
    const held = ["Shift", "Control", "Alt", "Meta"].filter((name) => event.getModifierState(name));
    const { key, code, keyCode, button, buttons, clientX: x, clientY: y } = event;
    events.push({ type, target: event.target.id, held, key, code, keyCode, button, buttons, x, y });
    if (type.startsWith("key") && event.target.matches("[data-swallows-keys]")) event.preventDefault();
  }, true);
}
addEventListener("contextmenu", (event) => event.preventDefault());

// A stripe's colour gives its place, so one pixel of a frame tells how far its pane has scrolled.
function stripe(parent) {
  for (let index = 0; index < 250; index++) {
    parent.appendChild(document.createElement("div")).style = `height: 10px; background: rgb(${index}, 0, 200)`;
  }
}

const scenes = {
  async scrolling() {
    await new Promise((loaded) => $("frame").addEventListener("load", loaded));
    stripe(document.querySelector(".stripes"));
    stripe($("frame").contentDocument.body);
  },
  dragging() {
    $("card").ondragstart = (event) => event.dataTransfer.setData("text/plain", "card");
    $("tray").ondragover = (event) => event.preventDefault();
    $("tray").ondrop = (event) => {
      event.preventDefault();
      $("tray").textContent += ` ${event.dataTransfer.getData("text/plain")}`;
    };
    // Like most list libraries, it lifts a row on the first move and passes one neighbour for each move after that.
    let row, lifted;
    $("order").onpointerdown = (event) => ([row, lifted] = [event.target, false]);
    $("order").onpointerup = () => (row = null);
    $("order").onpointermove = (event) => {
      const next = row?.nextElementSibling;
      if (lifted && next && event.clientY > next.getBoundingClientRect().top) next.after(row);
      lifted = true;
    };
  },
  drawing() {
    $("canvas").onpointermove = (event) => {
      if (event.buttons) ink.push(...event.getCoalescedEvents().map((each) => [each.clientX, each.clientY]));
    };
  },
};

function report() {
  const elements = {};
  for (const element of document.querySelectorAll("main [id]")) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const scroller = element.contentDocument?.scrollingElement ?? element;
    elements[element.id] = {
      box: [x, y, width, height],
      value: element.multiple ? [...element.selectedOptions].map((row) => row.value) : element.value ?? element.textContent,
      scroll: [scroller.scrollLeft, scroller.scrollTop],
    };
  }
  return { elements, events, ink, hash: location.hash, window: [innerWidth, innerHeight], scale: devicePixelRatio };
}

const painted = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));

async function obey() {
  let answer = {};
  for (;;) {
    const { id, scene } = await (await fetch("/command", { method: "POST", body: JSON.stringify(answer) })).json();
    if (scene) {
      document.querySelector("main").replaceChildren(document.querySelector(`template#${scene}`).content.cloneNode(true));
      await scenes[scene]?.();
      await painted();
      [events, ink] = [[], []];
    }
    answer = id ? { id, state: report() } : {};
  }
}
obey();
