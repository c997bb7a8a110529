// Timers, animation frames, idle callbacks, and the browser's own asynchronous calls.

const toSource = Function.prototype.toString;
const FRAME_PATIENCE = window === top ? 1000 : 200; // A frame that is out of sight gets no animation frames.

// `sleep` helpers all pass a promise's native `resolve`, so only the stack tells one use from another.
function siteOf(callback) {
  const source = apply(toSource, callback, []);
  return source.length < 60 && source.includes('[native code]')
    ? String(new Error().stack).split('\n', 6).join()
    : source.slice(0, 200);
}

// Code given as a string cannot be wrapped under every security policy, so a timer of ours goes off just before it.
function followCode(code, delay, schedule) {
  const streak = streakOf(cause(), delay + code.slice(0, 200), 2500);
  const item = beginRound('timer', streak, delay, Infinity);
  later(() => {
    streak.rounds += timers.delete(id);
    postTask(() => end(item));
  }, delay);
  const id = schedule();
  timers.set(id, item);
  return id;
}

function followCallbacks(schedule, cancel, kind, items, { repeats = false, delayOf = () => 0, patience } = {}) {
  wrap(window, schedule, (native, self, args) => {
    const [callback, ...rest] = args;
    const delay = delayOf(rest[0]);
    if (typeof callback === 'string' && schedule === 'setTimeout') return followCode(callback, delay, () => apply(native, self, args));
    if (typeof callback !== 'function') return apply(native, self, args);
    const streak = streakOf(cause(), delay + siteOf(callback), delay < 200 ? 250 : 2500);
    // An interval is a clock or a poll if a page starts it as it loads, or if it counts seconds. But RxJS debounces
    // typing with one.
    if (repeats && cause().load) streak.rounds++;
    const isClock = repeats && delay >= 1000 && lastInput?.event.type !== 'keydown';
    let item = beginRound(kind, streak, delay, patience ?? Infinity, isClock ? asBackground(cause()) : cause());
    const id = apply(native, self, [function (...given) {
      streak.rounds++;
      borrowIfEarly(item);
      resume(item, delay <= 50);
      if (repeats) items.set(id, (item = beginRound(kind, streak, delay, Infinity, item.cause)));
      else items.delete(id);
      return apply(callback, this, given);
    }, ...rest]);
    items.set(id, item);
    return id;
  });
  wrap(window, cancel, (native, self, args) => {
    const id = typeof args[0] === 'string' ? Number(args[0]) : args[0];
    end(items.get(id));
    items.delete(id);
    return apply(native, self, args);
  });
}

const timers = new Map();
const delayOf = (delay) => (typeof delay === 'number' || typeof delay === 'string' ? Math.max(0, delay | 0) : 0);
followCallbacks('setTimeout', 'clearTimeout', 'timer', timers, { delayOf });
followCallbacks('setInterval', 'clearInterval', 'timer', timers, { delayOf, repeats: true });
followCallbacks('requestAnimationFrame', 'cancelAnimationFrame', 'frame', new Map(), { patience: FRAME_PATIENCE });
followCallbacks('requestIdleCallback', 'cancelIdleCallback', 'idle', new Map(), { patience: 3000 });

wrap(Scheduler.prototype, 'postTask', (native, self, args) => {
  const [callback, options] = args;
  if (typeof callback !== 'function') return apply(native, self, args);
  const delay = delayOf(options?.delay);
  const streak = streakOf(cause(), delay + siteOf(callback), 2500);
  const item = beginRound('timer', streak, delay, delay + TIMER_LIMIT);
  const run = () => { streak.rounds++; resume(item); return callback(); };
  return followPromise(apply(native, self, [run, options]), item);
});

const JOB_PATIENCE = 3000;
const followJob = (native, self, args) => followPromise(apply(native, self, args), begin('job', JOB_PATIENCE));
wrap(Scheduler.prototype, 'yield', followJob);
wrap(window, 'createImageBitmap', followJob);
wrap(Blob.prototype, 'text arrayBuffer bytes', followJob);
wrap(HTMLImageElement.prototype, 'decode', followJob);
wrap(window.WebAssembly, 'compile instantiate compileStreaming instantiateStreaming', followJob);
wrap(window.SubtleCrypto?.prototype, 'encrypt decrypt sign verify digest deriveKey deriveBits generateKey importKey exportKey', followJob);
wrap(window.Clipboard?.prototype, 'read readText write writeText', followJob);
wrap(window.CacheStorage?.prototype, 'open match', followJob);
wrap(window.Cache?.prototype, 'match put add addAll', followJob);

// Work that ends with an event on an object. The page's own listener may run before ours, so the work ends a task later.
function followEvent(target, types) {
  const item = begin('job', JOB_PATIENCE);
  listen(target, types, () => postTask(() => end(item)));
  return target;
}
wrap(IDBFactory.prototype, 'open', (native, self, args) => followEvent(apply(native, self, args), 'success error blocked'));
wrap(IDBDatabase.prototype, 'transaction', (native, self, args) => followEvent(apply(native, self, args), 'complete abort'));
wrap(FileReader.prototype, 'readAsText readAsDataURL readAsArrayBuffer', (native, self, args) => {
  apply(native, self, args);
  followEvent(self, 'loadend');
});

wrap(Document.prototype, 'startViewTransition', (native, self, args) => {
  const transition = apply(native, self, args);
  const item = begin('job', JOB_PATIENCE);
  apply(then, transition.ready, [() => end(item), () => end(item)]);
  return transition;
});

// A traversal of the history starts in the browser, and reaches the page a moment later.
let traversal = null;
listen(window, 'popstate', () => end(traversal));
wrap(History.prototype, 'back forward go', (native, self, args) => {
  traversal = begin('job', 200);
  return apply(native, self, args);
});

listen(window, 'readystatechange', () => {
  wake();
  const refresh = document.readyState === 'complete' && document.querySelector('meta[http-equiv=refresh i]')?.content;
  if (refresh && /url/i.test(refresh) && parseFloat(refresh) * 1000 <= TIMER_LIMIT) begin('timer', parseFloat(refresh) * 1000 + 300);
});
