// A press may only hand its job to something that was running already: a queue that a loop empties, or a server that
// answers through a push or a poll. No cause leads from one to the other. So when all the work of a press is over and
// the page has not answered it, we wait for what could still bring the answer.

const TICK_LIMIT = 550; // A slower loop is a clock.
const PUSH_PATIENCE = 1200;
const POLL_GAP = 2500;
const UNDER_WAY = /(…|\.\.\.)\s*$|^\s*(saving|sending|queued|pending|processing|working|loading)\s*$/i;
const ANSWERS_ITSELF = 'textarea, select, option, label, :read-write, input:not([type=button i], [type=submit i], [type=image i])';

let press = null;
const unansweredWrites = new Set(); // No push followed these before, so none is awaited again.

listen(window, 'pointerdown keydown', (event) => {
  if (!event.isTrusted) return;
  const isPress = event.type === 'keydown' ? event.key === 'Enter' : !event.composedPath()[0].matches?.(ANSWERS_ITSELF);
  press = isPress ? { cause: cause(), changed: new Set() } : null;
});

const looksUnderWay = (element) => element.isConnected && (element.ariaBusy === 'true' || UNDER_WAY.test(element.textContent.slice(-200)));
const isAnswered = () => press.changed.size > 0 && ![...press.changed].some(looksUnderWay);

function noteAnswer(element) {
  if (!press || (press.isHandedOff && !work.has(press.push))) return;
  if (press.changed.size < 20) press.changed.add(element);
  if (press.push && isAnswered()) {
    unansweredWrites.delete(press.wrote);
    resume(press.push);
  }
}

// Begins the work of waiting, once for each press. Says whether there is any.
function awaitHandoff(since) {
  if (!press || press.isHandedOff || press.cause.born < since) return false;
  press.isHandedOff = true;
  if (isAnswered()) return false;
  const ticks = [...work].filter((item) => item.isLoop && item.kind === 'timer' && item.delay <= TICK_LIMIT && item.cause.born < since);
  // The next round counts as the press's. It keeps the loop's record of where it has been, so the one after does not.
  for (const tick of ticks) {
    tick.cause = { ...tick.cause, born: now(), isBorrowed: true, background: asBackground(tick.cause) };
    tick.until = now() + tick.delay + TIMER_LIMIT;
  }
  const isListening = connections > 0 || now() - polledAt < POLL_GAP || [...work].some((item) => item.kind === 'request');
  if (press.wrote && isListening && !unansweredWrites.has(press.wrote)) {
    if (unansweredWrites.size < 100) unansweredWrites.add(press.wrote);
    press.push = begin('reply', PUSH_PATIENCE, press.cause);
  }
  return ticks.length > 0 || !!press.push;
}
