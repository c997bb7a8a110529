// What moves on the screen: CSS animations, scrolling, and elements that a script changes frame by frame.

const ANIMATION_LIMIT = 2100;
const STILL = 50; // A scripted animation or a scroll has ended when it has not moved for this long.
const PAINT_ONLY = /^(offset|computedOffset|easing|composite|.*[cC]olor|boxShadow|textShadow|outline.*|background.*|filter|fill|stroke)$/;

const shadowRoots = new Set();
const histories = new WeakMap();
const recentlyChanged = new Map(); // element: its history
let motion = null; // work that lasts while something moves
let onChange = () => {};

// A shared ticker such as GSAP's was running before the action, so only what it moves shows the action's effect.
function noteMotion(element, limit) {
  const history = historyOf(element);
  if (now() - history.movedAt > 400) history.mover = { born: now(), sites: new Map(), changedAt: 0 };
  history.movedAt = now();
  if (now() - history.mover.born > limit) return;
  const youngest = motion?.until > now() && motion.cause.born > history.mover.born ? motion.cause : history.mover;
  work.delete(motion);
  motion = begin('motion', STILL, youngest);
}

function historyOf(element) {
  if (!histories.has(element)) histories.set(element, { first: 0, last: 0, count: 0, movedAt: 0 });
  return histories.get(element);
}

// Changed again and again by the page itself, and not yet overdue for the next time: a clock, a counter, a spinner.
function isRestless(element) {
  const { first, last, count } = histories.get(element) ?? {};
  return count > 1 && now() - last < Math.max(150, (1.5 * (last - first)) / (count - 1));
}

function noteChange(element) {
  const history = historyOf(element);
  const isOwn = !current || current.load || current.sites === unknownSites || now() - current.born > LOOP_LIMIT;
  const isNews = !isRestless(element);
  if (isNews || !(isOwn || current.isBorrowed)) noteAnswer(element);
  if (isNews) {
    if (current) current.changedAt = now();
    onChange();
  }
  history.change = { at: now(), born: current?.born ?? now() };
  if (!isOwn || now() - history.last < 5) return;
  if (now() - history.last > 2500) Object.assign(history, { first: now(), count: 0 });
  history.last = now();
  history.count++;
  recentlyChanged.delete(element);
  recentlyChanged.set(element, history);
  if (recentlyChanged.size > 100) recentlyChanged.delete(recentlyChanged.keys().next().value);
}

const observer = new MutationObserver((records) => {
  stir();
  for (const { type, target } of records.slice(0, 100)) {
    const element = target.nodeType === 1 ? target : (target.parentElement ?? target.host);
    if (!element) continue;
    noteChange(element);
    if (ticking && type === 'attributes' && !/^rotate/.test(element.style?.transform)) noteMotion(element, LOOP_LIMIT);
  }
});

function onScroll(event) {
  stir();
  noteAnswer(document.documentElement);
  noteMotion(event.target, 3000);
}
const onScrollEnd = () => end(motion);

function watch(root) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  listen(root, 'scroll', onScroll);
  listen(root, 'scrollend', onScrollEnd);
}

wrap(Element.prototype, 'attachShadow', (native, self, args) => {
  const root = apply(native, self, args);
  shadowRoots.add(new WeakRef(root));
  watch(root);
  return root;
});

wrap(CanvasRenderingContext2D.prototype, 'clearRect', (native, self, args) => {
  if (ticking) {
    noteMotion(self.canvas, LOOP_LIMIT);
    noteChange(self.canvas);
  }
  return apply(native, self, args);
});

// Observers are told within a frame, where the cause of a spinner's callback may still hold.
for (const name of ['IntersectionObserver', 'ResizeObserver']) {
  onConstruct(name, () => {}, ([callback, ...rest]) => [typeof callback !== 'function' ? callback : function (...given) {
    enter(unknownCause());
    return apply(callback, this, given);
  }, ...rest]);
}

// A smooth scroll sends its first event only a few frames after it was asked for.
function expectScroll(element, options) {
  const scrollers = [element, document.documentElement].filter((scroller) => scroller instanceof Element);
  if (options?.behavior === 'smooth' || scrollers.some((scroller) => getComputedStyle(scroller).scrollBehavior === 'smooth')) {
    work.delete(motion);
    motion = begin('motion', 2 * STILL);
  }
}
for (const owner of [window, Element.prototype]) {
  wrap(owner, 'scroll scrollTo scrollBy scrollIntoView', (native, self, args) => {
    expectScroll(self, args[0]);
    return apply(native, self, args);
  });
}
listen(window, 'hashchange', () => expectScroll());

// SVG's own animations are not among getAnimations().
function followSvgAnimation(animation) {
  const [, amount, unit] = /^([\d.]+)(ms)?s?$/.exec(animation.getAttribute('dur')?.trim()) ?? [];
  const duration = amount * (unit ? 1 : 1000) * Number(animation.getAttribute('repeatCount') ?? 1);
  if (duration <= ANIMATION_LIMIT && !animation.hasAttribute('repeatDur')) begin('svg', duration);
}
wrap(SVGAnimationElement.prototype, 'beginElement', (native, self, args) => {
  followSvgAnimation(self);
  return apply(native, self, args);
});

function runningAnimations() {
  const all = document.getAnimations();
  for (const reference of shadowRoots) {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.isConnected) all.push(...root.getAnimations());
  }
  return all.filter((animation) => animation.playState === 'running' && animation.effect && animation.timeline === document.timeline);
}

// A carousel or a progress bar, set going by the page and not by the action.
function isAnimatedAnyway(element, since, isWaiting) {
  const { change, count, first } = histories.get(element) ?? {};
  if (isRestless(element) && count > 5 && first < since) return true;
  return !isWaiting && change?.at >= since && change.born < since;
}

// The milliseconds until the animations begun since a time have ended.
function animationsLeft(since, { isWaiting, movingOnly }) {
  let longest = 0;
  for (const animation of runningAnimations()) {
    const { endTime } = animation.effect.getComputedTiming();
    const rate = Math.abs(animation.playbackRate);
    const age = animation.startTime === null || animation.playbackRate < 0 ? 0 : performance.now() - animation.startTime;
    if (!(endTime / rate <= ANIMATION_LIMIT) || now() - age < since - 20) continue;
    if (isAnimatedAnyway(animation.effect.target, since, isWaiting)) continue;
    const keyframes = animation.effect.getKeyframes();
    if (endTime > TIMER_LIMIT && String(keyframes.at(-1)?.opacity) === '0') continue; // a toast that removes itself
    if (movingOnly && keyframes.every((keyframe) => Object.keys(keyframe).every((name) => PAINT_ONLY.test(name)))) continue;
    const left = animation.playbackRate < 0 ? animation.currentTime / rate : endTime / rate - age;
    longest = Math.max(longest, left, 1);
  }
  return longest;
}

// Where the page changes by itself, in the coordinates of the top frame. A frame of another origin cannot know them.
function restlessRects() {
  const spinners = runningAnimations().filter((animation) => animation.effect.getComputedTiming().endTime > 10 * ANIMATION_LIMIT);
  const elements = [...recentlyChanged.keys()].filter(isRestless);
  elements.push(...spinners.map((animation) => animation.effect.target), ...document.querySelectorAll('progress:indeterminate'));
  let [left, upper] = [0, 0];
  for (let view = window; view !== top; view = view.parent) {
    if (!view.frameElement) return [];
    const frame = view.frameElement.getBoundingClientRect();
    [left, upper] = [left + frame.x, upper + frame.y];
  }
  return elements.filter((element) => element?.isConnected).map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const margin = 8 + Math.min(width, height, 100) / 4; // What turns sweeps more than its box.
    return [left + x - margin, upper + y - margin, width + 2 * margin, height + 2 * margin];
  }).filter((rect) => rect[2] * rect[3] < (innerWidth * innerHeight) / 2);
}
