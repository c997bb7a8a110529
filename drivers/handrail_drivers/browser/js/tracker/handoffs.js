// A press that the page has not answered, or only with words such as "Saving…", is not done, though its work seems to
// be. The answer may come from work that we had let go, or from something older that the press handed its job to: a
// queue that a loop empties, or a server that pushes. No cause leads to those, so only then do we wait for them.

const JOB_LIMIT = 4000;
const TICK_LIMIT = 550; // A slower loop is a clock.
const PUSH_PATIENCE = 1200;
const POLL_GAP = 2500;
const UNDER_WAY = /^((\S+\s+){0,3}\S+\s*(…|\.\.\.)|\d\d?\s*%|saving|sending|queued|pending|processing|working|loading)$/i;
const ANSWERS_ITSELF = 'textarea, select, option, label, :read-write, input:not([type=button i], [type=submit i], [type=image i])';

let press = null;
const unansweredWrites = new Set(); // No push followed these before, so none is awaited again.

listen(window, 'pointerdown keydown', (event) => {
  if (!event.isTrusted) return;
  const isPress = event.type === 'keydown' ? event.key === 'Enter' : !event.composedPath()[0].matches?.(ANSWERS_ITSELF);
  press = isPress ? { cause: cause(), changed: new Set() } : null;
});

function looksUnderWay(element) {
  const saysSo = (part) => part?.textContent.length < 100 && UNDER_WAY.test(part.textContent.trim()) && part.checkVisibility();
  return (element.ariaBusy === 'true' && element.isConnected) || saysSo(element) || saysSo(element.lastElementChild);
}

const isAnswered = () => press.changed.size > 0 && ![...press.changed].some(looksUnderWay);

function noteAnswer(element) {
  if (press?.changed.size < 20) press.changed.add(element);
  if (work.has(press?.push) && isAnswered()) {
    unansweredWrites.delete(press.wrote);
    resume(press.push);
  }
}

// Long timers and long loops that the press began. A timer that hides a toast is not among them: the toast is an answer.
function takeBackOwnWork() {
  const limit = press.cause.born + JOB_LIMIT;
  const isWorthIt = (item) => item.cause.origin >= press.cause.born && /timer|request/.test(item.kind) && Math.max(now(), item.until + (item.delay ?? 0)) < limit;
  const items = [...work].filter(isWorthIt);
  for (const item of items) Object.assign(item, { cause: { ...item.cause, born: item.cause.origin, origin: 0 }, until: limit });
  return items.length > 0;
}

const isOlderTick = (item) => item.isLoop && item.kind === 'timer' && item.delay <= TICK_LIMIT && item.cause.born < press.cause.born;

// This round counts as the press's. It keeps the loop's record of where it has been, so the next one does not.
function borrow(tick) {
  tick.cause = { ...tick.cause, born: now(), isBorrowed: true, background: asBackground(tick.cause) };
  tick.until = now() + tick.delay + TIMER_LIMIT;
}

// A loop can take up the job before settling has come to ask.
function borrowIfEarly(item) {
  if (press && !press.isHandedOff && now() - press.cause.born < TICK_LIMIT && isOlderTick(item) && !isAnswered()) borrow(item);
}

function expectPush() {
  const isListening = connections > 0 || now() - polledAt < POLL_GAP || [...work].some((item) => item.kind === 'request');
  if (!press.wrote || !isListening || unansweredWrites.has(press.wrote)) return false;
  if (unansweredWrites.size < 100) unansweredWrites.add(press.wrote);
  press.push = begin('reply', PUSH_PATIENCE, press.cause);
  return true;
}

// Makes work of whatever could still bring the answer, and says whether there is any.
function awaitAnswer(since) {
  if (!press || press.cause.born < since || now() > press.cause.born + JOB_LIMIT || isAnswered()) return false;
  if (takeBackOwnWork()) return true;
  if (press.isHandedOff) return false;
  press.isHandedOff = true;
  const ticks = [...work].filter(isOlderTick);
  ticks.forEach(borrow);
  return expectPush() || ticks.length > 0;
}
