// fetch, XMLHttpRequest and the reading of their bodies.

// What a page asks for as it loads may be a long poll. Only its name, or how the page looks, tells one from slow data.
const LOAD_PATIENCE = 1500;
const POLL_NAME = /long[-_]?poll|[/=](poll|polling|comet|cometd|subscribe)\b/i;
const LOADING_MARKS = '[aria-busy=true], [role=progressbar], [class*=skeleton i], [class*=loading i]';
const KNOWN_POLL_PATIENCE = 250;
const CHUNK_PATIENCE = 1200;
const MAX_ROUNDS = 8;

// The driver sees every request other than a GET, but not what caused it.
const writers = new Map(); // address: the birth of the youngest cause that has written there since the last report

const sent = []; // [address, when the input that led to the write came, or 0 for the page's own]

let polledAt = 0;

function absolute(address) {
  try { return new URL(address, document.baseURI).href.split('#')[0]; } catch { return ''; }
}

function noteWrite(url, of = cause()) {
  if (sent.length < 200) sent.push([url, of.load ? 0 : of.born || of.origin || 0]);
  const born = Math.max(writers.get(url) ?? 0, of.born);
  writers.delete(url);
  writers.set(url, born);
  if (writers.size > 100) writers.delete(writers.keys().next().value);
}

function looksUnfinished() {
  const text = document.body?.innerText ?? '';
  if (!text.trim() || /^\W*(loading|please wait|wird geladen|chargement|cargando)\b/im.test(text)) return true;
  return [...document.querySelectorAll(LOADING_MARKS)].some((element) => element.checkVisibility());
}

function beginRequest(method, address, isKeptAlive = false) {
  const url = absolute(address);
  const key = url.slice(0, 300).replace(/\d{6,}/g, ''); // Long numbers are timestamps that defeat a cache.
  const streak = streakOf(cause(), key, 2500);
  const of = cause().isBorrowed && streak.rounds > 1 ? asBackground(cause()) : cause(); // The loop asks for this anyway.
  if (streak.rounds) polledAt = now();
  if (!/^(GET|HEAD)$/i.test(method)) {
    noteWrite(url, of);
    if (press && of.born >= press.cause.born && !isKeptAlive) press.wrote = key;
  }
  // The same request again is a retry, a next step or a long poll. The first two take about as long as before.
  let patience = streak.rounds ? 2 * streak.took + 500 : Infinity;
  const isNamedPoll = POLL_NAME.test(key);
  const mayExtend = of.load && patience === Infinity && !isNamedPoll && !isKeptAlive;
  if (of.load || isKeptAlive || isNamedPoll) patience = Math.min(patience, of.load && isNamedPoll ? KNOWN_POLL_PATIENCE : LOAD_PATIENCE);
  streak.isOver = streak.rounds >= MAX_ROUNDS && now() - streak.first > LOOP_LIMIT;
  const began = now();
  const item = streak.isOver ? begin('request', 0, asBackground(of)) : begin('request', patience, of, { key, began, mayExtend });
  return [item, () => Object.assign(streak, { rounds: streak.rounds + 1, took: now() - began, last: now() })];
}

wrap(window, 'fetch', (native, self, args) => {
  const promise = apply(native, self, args);
  const [input, options] = args;
  const request = input instanceof Request ? input : { url: input, method: 'GET' };
  return followPromise(promise, ...beginRequest(options?.method ?? request.method, request.url, options?.keepalive));
});

wrap(Response.prototype, 'text json blob arrayBuffer bytes formData', (native, self, args) =>
  followPromise(apply(native, self, args), begin('request', cause().load ? LOAD_PATIENCE : Infinity)));

function followChunk(native, self, args) {
  const streak = streakOf(cause(), self, Infinity);
  const item = cause().load ? beginRound('chunk', streak, 0, CHUNK_PATIENCE) : begin('chunk', CHUNK_PATIENCE);
  return followPromise(apply(native, self, args), item, () => streak.rounds++);
}
wrap(ReadableStreamDefaultReader.prototype, 'read', followChunk);
wrap(Object.getPrototypeOf(new ReadableStream().values()), 'next', followChunk);

wrap(Navigator.prototype, 'sendBeacon', (native, self, args) => {
  noteWrite(absolute(args[0]));
  return apply(native, self, args);
});

const exchanges = new WeakMap();
onConstruct('XMLHttpRequest', (request) => {
  listen(request, 'readystatechange progress load error abort timeout loadend', (event) => {
    const { item, settled } = exchanges.get(request) ?? {};
    if (!item) return;
    enter(item.cause);
    if (request.readyState === 4 && work.has(item)) { settled(); end(item); }
    if (event.type === 'abort') end(item);
  });
});
wrap(XMLHttpRequest.prototype, 'open', (native, self, args) => {
  end(exchanges.get(self)?.item);
  exchanges.set(self, { method: args[0], url: args[1] });
  return apply(native, self, args);
});
wrap(XMLHttpRequest.prototype, 'send', (native, self, args) => {
  const exchange = exchanges.get(self);
  if (exchange && !exchange.item) [exchange.item, exchange.settled] = beginRequest(exchange.method, exchange.url);
  try {
    return apply(native, self, args);
  } finally {
    if (self.readyState === 4) end(exchange?.item); // It was synchronous.
  }
});
