// What the driver calls.

let submitted = false;
let invalid = null;
let downloadAt = 0;
let sleeper = 0;
let owesFrame = false; // A frame inside the page waits to be drawn only if something has happened in it.
listen(window, 'submit', (event) => { submitted ||= event.target.method !== 'dialog'; });

const BUBBLE_FADE = 350; // The browser fades in its message about an invalid field, out of reach of getAnimations().
let isOnlyChecking = false;
listen(window, 'invalid', (event) => {
  if (isOnlyChecking || invalid) return;
  invalid = event.target;
  postTask(() => event.defaultPrevented || begin('job', BUBBLE_FADE));
});
for (const type of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
  wrap(type.prototype, 'checkValidity', (native, self, args) => {
    isOnlyChecking = true;
    try { return apply(native, self, args); } finally { isOnlyChecking = false; }
  });
}

if (window.navigation) listen(navigation, 'navigate', (event) => { if (event.downloadRequest !== null) downloadAt = now(); });

let adopted = null;
let parsingSince = 0;
let isUnsavedPdf = false;

// A window outlives its first, blank document, so this runs for each.
function adopt() {
  if (adopted === document) return;
  adopted = document;
  parsingSince = now();
  loading = document.readyState !== 'complete' || location.href === 'about:blank';
  isUnsavedPdf = window === top && document.contentType === 'application/pdf';
  enter(newCause());
  for (const [types, listener] of windowListeners) listen(window, types, listener);
  if (document.readyState !== 'loading') watch(document); // Not while it is parsed, when every node would be a record.
}
listen(window, 'DOMContentLoaded', () => watch(document));
adopt();

// A document that a script writes is "loading" until it is closed, which many never are.
wrap(Document.prototype, 'open write writeln', (native, self, args) => {
  const reopens = self === document && document.readyState !== 'loading';
  const result = apply(native, self, args);
  if (reopens) {
    parsingSince = 0;
    for (const [types, listener] of windowListeners) listen(window, types, listener);
    watch(document);
  }
  return result;
});

// When something else comes to lie under a resting pointer, Chromium hovers it only in the frame after the next.
const isHoverBehind = () => !!pointer && document.elementFromPoint(...pointer)?.matches(':hover') === false;

const pause = (milliseconds) => new Promise((resolve) => {
  const timer = later(resolve, Math.min(milliseconds, 2 ** 30));
  wake = () => { cancelLater(timer); resolve(); };
});
const nextTask = () => postTask(() => {}, { priority: 'user-visible' });
// Observers of size and visibility run after a frame's callbacks, some of them in a task of their own.
const afterFrame = () => new Promise((resolve) => {
  const timer = later(resolve, FRAME_PATIENCE / 4);
  nextFrame(() => later(() => { cancelLater(timer); later(resolve); }));
});

function focusedElement() {
  const element = document.activeElement;
  for (const reference of element && !element.matches('input, select, textarea') ? shadowRoots : []) {
    const inner = reference.deref()?.activeElement;
    if (inner?.matches('input, select, textarea')) return inner;
  }
  return element;
}

// The last input put the caret in a field or typed there, and it is still there: more text needs nothing else.
function isMidEntry() {
  const field = focusedElement();
  const isText = field?.isContentEditable || field?.matches('textarea, input:read-write');
  const key = lastInput?.event.key ?? '';
  return isText && (lastInput?.target === field || field.contains(lastInput?.target)) && (key !== 'Enter' || field.localName !== 'input');
}

// Resolves once the work begun since `since` is over, as far as the next step needs:
//   frame    all of it, and the page has drawn
//   pointer  the same, less animations that only change colours
//   keys     the same, but if the focus is in a field, no animation at all
//   text     the same, but in the middle of an entry, only the handling of the last input
// Without `drawn` it leaves out the last look, which takes a frame.
async function settle({ since, changesSince, need, drawn, limit, longPolls }) {
  const deadline = now() + limit;
  const turn = ++sleeper;
  const isOurs = (of) => of.born >= since || (changesSince && of.changedAt >= changesSince);
  const untilOf = (item) => (item.cause.load && longPolls.includes(item.key) ? Math.min(item.until, item.began + KNOWN_POLL_PATIENCE) : item.until);
  const animating = () => animationsLeft(changesSince ?? since, { isWaiting: !!changesSince, movingOnly: need !== 'frame' });
  let worked = false;
  const finish = (busy) => {
    if (drawn) owesFrame = false;
    else [stirredAt, stirredBy] = [0, since];
    return report(since, drawn && need === 'frame', { worked, busy });
  };
  while (now() < deadline && turn === sleeper) {
    const brief = need === 'text' && isMidEntry();
    const inField = (need === 'keys' || need === 'text') && focusedElement()?.matches(':read-write');
    let until = document.readyState === 'loading' && parsingSince >= since ? deadline : 0;
    for (const item of work) if (isOurs(item.cause) && (!brief || isPrompt(item))) until = Math.max(until, untilOf(item));
    const isSlowData = (item) => item.mayExtend && isOurs(item.cause) && !longPolls.includes(item.key);
    if (until <= now() && [...work].some(isSlowData) && looksUnfinished()) until = now() + LOAD_PATIENCE;
    if (until <= now() && !inField) until = now() + animating();
    if (until <= now() && !brief && awaitAnswer(since)) continue;
    worked ||= latest >= since;
    owesFrame ||= worked || lastInput?.at >= since || stirredAt >= since;
    latest = 0;
    if (until > now()) {
      stirredAt = now();
      await pause(Math.min(until, deadline) - now());
      await nextTask(); // The task that ended the work may be about to begin more.
      continue;
    }
    if (!drawn || brief) return finish(false);
    await (inField || (window !== top && !owesFrame) ? nextTask() : afterFrame());
    if (need === 'frame' && window === top && isHoverBehind()) {
      await afterFrame();
      if (isHoverBehind()) pointer = null; // It has left the page, or something has captured it.
      else stirredAt = now();
    }
    if (latest < since && (inField || !animating())) return finish(false);
  }
  return finish(true);
}

// Whether a screenshot begun when `settle` last resolved without a frame still shows the whole effect.
const isUnstirred = () => stirredBy > 0 && stirredAt === 0;

// The list of a field with a <datalist> is a window of its own, which no screenshot holds.
const suggestionsFor = (field) => [...(field?.list?.options ?? [])]
  .map((option) => option.value).filter((value) => value !== field.value && value.toLowerCase().includes(field.value.toLowerCase())).slice(0, 20);

function report(since, isLast, { worked, busy }) {
  const outlasted = [...work].filter((item) => item.kind === 'request' && item.cause.born >= since);
  const isDroppedLoop = (item) => item.cause.origin >= since && !item.cause.load && (item.isLoop || item.kind === 'request');
  const field = focusedElement();
  const result = {
    worked,
    busy: busy || outlasted.length > 0 || [...work].some(isDroppedLoop),
    longPolls: isLast ? outlasted.filter((item) => item.cause.load && item.key).map((item) => item.key) : [],
    unrelatedWrites: [...writers.keys()].filter((url) => writers.get(url) < since),
    sent: sent.splice(0),
    wrote: submitted || [...writers.values()].some((born) => born >= since),
    invalid: invalid && invalid === field ? invalid.validationMessage : '',
    download: downloadAt >= since,
    pdf: isUnsavedPdf,
    suggestions: lastInput?.at >= since && lastInput.target === field ? suggestionsFor(field) : [],
    popup: CSS.supports('selector(:open)') && !!field?.matches('select:open, input:open'),
  };
  [submitted, invalid, isUnsavedPdf] = [false, null, false];
  for (const url of writers.keys()) writers.set(url, 0);
  if (isLast && document.readyState !== 'loading') {
    loading = false;
    // What the next action does from the same place in the code is not another round of a loop.
    for (const [site, streak] of unknownSites) if (!streak.isOver) unknownSites.delete(site);
    for (const [shape, streak] of chatter) if (!streak.isOver) chatter.delete(shape);
  }
  for (const item of work) if (item.until < now() && !/timer|frame|idle|request|chunk/.test(item.kind)) work.delete(item);
  return result;
}

// Between two keys: run what the first deferred for a moment, and say whether there was any.
async function drain() {
  const since = lastInput?.at > now() - 1000 ? lastInput.at : now();
  const deadline = now() + 100;
  const isDue = () => [...work].some((item) => item.cause.born >= since && item.until > now() && isPrompt(item));
  const any = isDue() || promptAt >= since;
  while (isDue() && now() < deadline) {
    await pause(deadline - now());
    await nextTask();
  }
  return any;
}

// Resolves at the next change that is not a clock's or a spinner's, and says whether anything could still cause one.
const nextChange = (limit) => new Promise((resolve) => {
  const finish = () => {
    onChange = () => {};
    cancelLater(timer);
    resolve(work.size > 0 || connections > 0 || runningAnimations().length > 0 || !!document.querySelector('meta[http-equiv=refresh i], video'));
  };
  const timer = later(finish, limit);
  onChange = finish;
});

const LONGEST_DELAY = 10_000; // A longer timer ends a session; it sends nothing for an action.

// Whether actions left something running that settling did not wait for: a long timer, a poll, a slow request.
const hasLeftovers = (since) => [...work].some((item) => (item.cause.born || item.cause.origin) >= since && !(item.delay > LONGEST_DELAY));

// What the inputs since a time have left running that may yet send something, such as the timer of an Undo toast.
function unfinished(since) {
  const isTheirs = (item) => !item.cause.load && (item.cause.born || item.cause.origin) >= since;
  const isFinite = (item) => !item.isLoop && (item.kind === 'timer' ? item.delay <= LONGEST_DELAY : item.kind === 'request');
  const isRecent = (item) => now() - (item.cause.born || item.cause.origin) < LONGEST_DELAY + 1000;
  const isCountdown = (item) => item.kind === 'timer' && item.delay <= TIMER_LIMIT && press && !press.wrote && item.cause.origin >= press.cause.born && press.changed.size > 0;
  const isToastBar = (animation) => animation instanceof CSSAnimation && animation.effect.getComputedTiming().endTime <= LONGEST_DELAY && now() - lastInput?.at < LONGEST_DELAY;
  const items = [...work].filter((item) => isTheirs(item) && isRecent(item));
  return {
    sent: sent.splice(0),
    loading: items.some((item) => item.kind === 'request' && isFinite(item)) || document.readyState === 'loading',
    waiting: items.some((item) => isFinite(item) || isCountdown(item)) || (lastInput?.at >= since && runningAnimations().some(isToastBar)),
  };
}

// Whether the last key only went into a field as text. For Enter, that is a line break.
const tookAsText = () => lastInput?.event.type === 'keydown' && !lastInput.event.defaultPrevented && now() - lastInput.at < 5000 && isMidEntry();

const keptKey = () => lastInput?.event.type === 'keydown' && lastInput.event.defaultPrevented && now() - lastInput.at < 1000;

Object.defineProperty(window, Symbol.for('handrail'), { value: Object.freeze({ adopt, settle, isUnstirred, drain, nextChange, hasLeftovers, unfinished, keptKey, tookAsText, restless: restlessRects }) });
