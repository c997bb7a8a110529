// Every piece of deferred work carries the cause under which it was scheduled, and runs under that cause again.
// A cause is born with an input event, with the document, or in a task whose origin we do not know. Settling
// follows the work of causes born since the action began; all other work is background.

if (matchMedia('(scripting: none)').matches) return; // In a sandbox without scripts, not even our timers would run.

// Pages replace globals: old map applications have a `Map` of their own.
const { CSS, Element, Error, Map, Math, Number, Object, Promise, Request, Set, String, URL, WeakRef, getComputedStyle, performance } = window;
const { apply, construct } = Reflect;
const now = Date.now;
const later = setTimeout.bind(window);
const cancelLater = clearTimeout.bind(window);
const nextFrame = requestAnimationFrame.bind(window);
const postTask = scheduler.postTask.bind(scheduler);
const then = Promise.prototype.then;
const addListener = EventTarget.prototype.addEventListener;
const windowListeners = []; // document.open() removes them, so they are kept to be added again
function listen(target, types, listener) {
  if (target === window && !windowListeners.some(([, known]) => known === listener)) windowListeners.push([types, listener]);
  for (const type of types.split(' ')) apply(addListener, target, [type, listener, { capture: true, passive: true }]);
}

const TIMER_LIMIT = 1100; // A longer timer hides a toast or ends a session; it is not an effect to wait for.
const LOOP_LIMIT = 1300; // A loop may be an animation or a short job, but after this long it is a poll or a spinner.
const LOAD_LOOP_LIMIT = 250;

let loading = true; // until the document has settled or had input
let current = null;
let ticking = false; // whether this task is a tick of an animation
let resetPosted = false;
let wake = () => {};
let latest = 0; // the birth of the youngest cause whose work has started or ended since this was cleared

const work = new Set();
const handovers = new Set(); // messages on their way to a scheduler in this window
// Tasks of unknown origin may well be rounds of one loop, so their causes share a record of where they have been.
const unknownSites = new Map();
const loadSites = new Map();
const newCause = (sites = new Map()) => ({ born: now(), load: loading, sites, changedAt: 0 });

let stirredBy = 0; // Causes born since this time set `stirredAt` whenever they run or change the page.
let stirredAt = 0;
function stir() {
  if (!current || current.born >= stirredBy) stirredAt = now();
}

// A cause holds for the rest of the task, which takes in every promise continuation, native `await` included.
function enter(cause, isTick = false) {
  current = cause;
  stir();
  ticking = isTick;
  // A scheduler such as React's posts no second message while one is on its way, so that one carries our work too.
  for (const item of handovers) if (item.cause.born < cause.born) item.cause = cause;
  if (!resetPosted) {
    resetPosted = true;
    postTask(() => { resetPosted = ticking = false; current = null; }, { priority: 'user-blocking' });
  }
  return cause;
}

const unknownCause = () => newCause(loading ? loadSites : unknownSites);
const cause = () => current ?? enter(unknownCause());
const asBackground = (of) => (of.born ? (of.background ??= { ...of, origin: of.born, born: 0, changedAt: 0 }) : of);

// Work due this soon is part of handling the key or the click itself.
const isPrompt = (item) => item.kind === 'task' || item.kind === 'frame' || (item.kind === 'timer' && item.delay <= 20);
let promptAt = 0; // the birth of the youngest cause that has had such work

function begin(kind, patience, of = cause(), details = {}) {
  const item = { kind, cause: of, until: now() + patience, ...details };
  work.add(item);
  if (patience > 0) latest = Math.max(latest, of.born);
  if (isPrompt(item)) promptAt = Math.max(promptAt, of.born);
  return item;
}

function end(item) {
  if (!work.delete(item)) return;
  if (item.until > now()) latest = Math.max(latest, item.cause.born);
  wake();
}

function resume(item, isTick) {
  end(item);
  enter(item.cause, isTick);
}

// The run of calls that one cause has made from one place in the code.
function streakOf(of, site, gap) {
  let streak = of.sites.get(site);
  if (!streak || now() - streak.last > gap) {
    if (of.sites.size > 500) of.sites.clear();
    of.sites.set(site, (streak = { first: now(), last: now(), rounds: 0 }));
  }
  return streak;
}

// Work that is due after `delay`, unless it is one more round of a loop that has had its time.
function beginRound(kind, streak, delay, patience, of = cause()) {
  streak.last = now() + delay;
  const isOver = streak.rounds > 0 && streak.last - streak.first > (of.load ? LOAD_LOOP_LIMIT : LOOP_LIMIT);
  streak.isOver = isOver;
  const details = { delay, isLoop: streak.rounds > 0 };
  return isOver || delay > TIMER_LIMIT ? begin(kind, 0, asBackground(of), details) : begin(kind, patience, of, details);
}

// A proxy keeps the name, the length and the "[native code]" of what it wraps.
function wrap(owner, names, call) {
  for (const name of names.split(' ')) {
    if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply: call });
  }
}

function onConstruct(name, created, adapt = (args) => args) {
  const Native = window[name];
  if (!Native) return;
  window[name] = Native.prototype.constructor = new Proxy(Native, {
    construct(target, args, newTarget) {
      const instance = construct(target, adapt(args), newTarget);
      created(instance, args);
      return instance;
    },
  });
}

function followPromise(promise, item, settled = () => {}) {
  const arrive = () => { settled(); resume(item); };
  return apply(then, promise, [(value) => { arrive(); return value; }, (error) => { arrive(); throw error; }]);
}

let lastInput = null;
let pointer = null;
listen(window, 'pointerdown pointerup pointermove keydown keyup beforeinput wheel dragover drop', (event) => {
  if (!event.isTrusted) return;
  loading = false;
  enter(newCause());
  if (event.type.startsWith('pointer')) pointer = [event.clientX, event.clientY];
  if (event.type === 'pointerdown' || event.type === 'keydown') lastInput = { event, at: now(), target: event.composedPath()[0] };
});

// The script that a dialog held up goes on because of the answer.
wrap(window, 'alert confirm prompt', (native, self, args) => {
  const answer = apply(native, self, args);
  loading = false;
  enter(newCause());
  return answer;
});
