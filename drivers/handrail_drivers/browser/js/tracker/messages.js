// Sockets, workers and message ports: a message that we sent is work until its reply comes.

const REPLY_PATIENCE = 1500;
const WORKER_PATIENCE = 2000;
const SEQUEL_PATIENCE = 40; // An acknowledgement is often followed at once by the result.

// Messages of one kind differ mostly in their numbers.
function shapeOf(data) {
  if (typeof data === 'string') return data.slice(0, 80).replace(/[\d.]+/g, '0').slice(0, 32);
  if (typeof data !== 'object' || !data) return typeof data;
  return data.constructor === Object ? Object.keys(data).slice(0, 8).join() + (typeof data.type === 'string' ? data.type : '') : 'object';
}

const peers = new WeakMap();

function addPeer(target, patience) {
  const peer = { patience, asked: [], unasked: new Map(), unanswered: new Set(), idle: asBackground(cause()) };
  peers.set(target, peer);
  listen(target, 'message', (event) => receive(peer, shapeOf(event.data)));
  listen(target, 'close error', () => peer.asked.splice(0).forEach(end));
  return peer;
}

function dropOverdue(peer) {
  while (peer.asked[0]?.until <= now()) {
    const item = peer.asked.shift();
    if (item.shape && peer.unanswered.size < 100) peer.unanswered.add(item.shape);
    work.delete(item);
  }
}

function receive(peer, shape) {
  dropOverdue(peer);
  const heard = peer.unasked.get(shape);
  const isTick = heard?.count > 1 && now() - heard.at < 2500; // It keeps coming unasked, so it is no reply.
  const item = isTick ? null : peer.asked.shift();
  if (item) {
    resume(item);
    peer.unanswered.delete(item.shape);
    if (item.shape && !peer.asked.length && peer.isSocket) peer.asked.push((peer.unprompted = begin('reply', SEQUEL_PATIENCE)));
    return;
  }
  if (peer.unasked.size > 100) peer.unasked.clear();
  peer.unasked.set(shape, { count: (heard?.count ?? 0) + 1, at: now() });
  enter(peer.idle);
}

function ask(peer, shape) {
  if (peer.unprompted && peer.asked[0] === peer.unprompted) end(peer.asked.shift());
  dropOverdue(peer);
  const streak = streakOf(cause(), peer, 250);
  const item = beginRound('reply', streak, 0, peer.unanswered.has(shape) ? SEQUEL_PATIENCE * 3 : peer.patience);
  streak.rounds++;
  peer.asked.push(Object.assign(item, { shape }));
}

let connections = 0;

function addConnection(target) {
  const peer = Object.assign(addPeer(target, REPLY_PATIENCE), { isSocket: true });
  const opening = begin('reply', REPLY_PATIENCE);
  connections++;
  listen(target, 'open error', (event) => {
    if (!work.has(opening)) return;
    resume(opening);
    // Servers often speak first, and a stream that an action opens is its answer.
    if (event.type === 'open') peer.asked.push((peer.unprompted = begin('reply', cause().load ? SEQUEL_PATIENCE * 3 : 500)));
  });
  listen(target, 'close', () => connections--);
}
onConstruct('WebSocket', addConnection);
onConstruct('EventSource', addConnection);

wrap(WebSocket.prototype, 'send', (native, self, args) => {
  apply(native, self, args);
  noteWrite(self.url);
  if (peers.has(self)) ask(peers.get(self), shapeOf(args[0]));
});

onConstruct('Worker', (worker) => {
  connections++;
  const peer = addPeer(worker, WORKER_PATIENCE);
  // A worker that an action starts may need no message to do its job.
  if (!cause().load) peer.asked.push(peer.unprompted = begin('reply', TIMER_LIMIT));
});
onConstruct('SharedWorker', (worker) => addPeer(worker.port, REPLY_PATIENCE));
wrap(Worker.prototype, 'postMessage', (native, self, args) => {
  apply(native, self, args);
  if (peers.has(self)) ask(peers.get(self), shapeOf(args[0]));
});
wrap(Worker.prototype, 'terminate', (native, self, args) => {
  peers.get(self)?.asked.splice(0).forEach(end);
  return apply(native, self, args);
});

// A channel with both ends in this window is a scheduler's way to queue a task.
const HANDOVER_PATIENCE = 250;
const inboxes = new WeakMap(); // for each port, the work on its way to the other end
onConstruct('MessageChannel', ({ port1, port2 }) => {
  for (const [from, to] of [[port1, port2], [port2, port1]]) {
    const inbox = [];
    inboxes.set(from, inbox);
    listen(to, 'message', () => {
      const item = inbox.shift();
      handovers.delete(item);
      if (item) resume(item);
    });
  }
});
wrap(MessagePort.prototype, 'postMessage', (native, self, args) => {
  apply(native, self, args);
  if (peers.has(self)) ask(peers.get(self), shapeOf(args[0]));
  const inbox = inboxes.get(self);
  if (!inbox) return;
  while (inbox.length > 100) { // The other end was handed to another frame or a worker.
    const lost = inbox.shift();
    handovers.delete(lost);
    work.delete(lost);
  }
  const item = begin('task', HANDOVER_PATIENCE);
  inbox.push(item);
  handovers.add(item);
});

// Wrapping window.postMessage would change the `source` that pages see. So a message starts a cause of its own,
// unless its kind has been arriving without a pause for as long as any loop is followed.
const chatter = new Map();
listen(window, 'message', (event) => {
  const streak = streakOf({ sites: chatter }, shapeOf(event.data), 400);
  streak.last = now();
  streak.isOver = ++streak.rounds > 30 && now() - streak.first > LOOP_LIMIT;
  const of = unknownCause();
  end(begin('task', 1, enter(streak.isOver ? asBackground(of) : of)));
});
