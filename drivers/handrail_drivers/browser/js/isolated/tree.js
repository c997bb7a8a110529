// Walking the page as it is drawn. A form's fields shadow its properties by name, so these go by the prototypes.

const state = { secretFields: new Set(), closedRoots: new Map() };
const getter = (type, name) => {
  const { get } = Object.getOwnPropertyDescriptor(type.prototype, name);
  return (node) => get.call(node);
};
const parentNodeOf = getter(Node, 'parentNode');
const childNodesOf = getter(Node, 'childNodes');
const tagOf = getter(Element, 'localName');
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name) ?? '';
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
const isShown = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true }) || getComputedStyle(element).display === 'contents';
const shadowOf = (element) => element.shadowRoot instanceof ShadowRoot ? element.shadowRoot : state.closedRoots.get(element);
const tidy = (text) => String(text ?? '').replace(/[\u00ad\u200b-\u200f\u2060\ufeff]/g, '').replace(/\s+/g, ' ').trim();
const asList = ({ x, y, width, height }) => [x, y, width, height];
const rectOf = (element) => asList(Element.prototype.getBoundingClientRect.call(element));

function parentOf(node) {
  const parent = node.assignedSlot instanceof HTMLSlotElement ? node.assignedSlot : parentNodeOf(node);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : [...childNodesOf(shadowOf(element) ?? element)];
}

function* lineage(element) {
  for (let node = element; node; node = parentOf(node)) yield node;
}

// The document and every shadow root in it that is open or that the driver has shown us.
function allRoots() {
  const roots = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT); // many times quicker than a NodeList
    for (let element; (element = walker.nextNode());) {
      if ((element.shadowRoot || state.closedRoots.size) && shadowOf(element)) roots.push(shadowOf(element));
    }
  }
  return roots;
}

const everyMatch = (selector, roots = allRoots()) => roots.flatMap((root) => {
  const found = root.querySelectorAll(selector);
  return Array.from({ length: found.length }, (_, index) => found[index]); // its iterator is the slow way
});

// The element at a point or with the focus, as deep as open shadow roots go. The driver opens closed ones.
api.innermost = (self, point) => {
  const look = (root) => (point ? root.elementFromPoint(...point) : root.activeElement);
  if (self instanceof ShadowRoot) {
    api.revealRoot(self);
    const found = look(self);
    if (!found || found === self.host) return null;
  }
  let element = self instanceof ShadowRoot ? look(self) : (look(document) ?? document.documentElement);
  for (let inner; element.shadowRoot instanceof ShadowRoot && (inner = look(element.shadowRoot)) && inner !== element;) element = inner;
  return element;
};

api.revealRoot = (node) => {
  if (node.ownerDocument !== document) return;
  for (const host of state.closedRoots.keys()) if (!host.isConnected) state.closedRoots.delete(host);
  for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) state.closedRoots.set(root.host, root);
};

// The left, top and scale of the document inside a frame element; a scale of 0 if it is not displayed.
api.placement = (frame) => {
  const [x, y, width] = rectOf(frame);
  const style = getComputedStyle(frame);
  const scale = frame.offsetWidth && isShown(frame) ? width / frame.offsetWidth : 0;
  return [x + (frame.clientLeft + parseFloat(style.paddingLeft) || 0) * scale, y + (frame.clientTop + parseFloat(style.paddingTop) || 0) * scale, scale];
};

// innerText leaves out shadow roots, so those parts of the page are walked by hand.
function shownText(roots) {
  const walked = new Set(roots.slice(1).flatMap((root) => [root.host, ...root.querySelectorAll('slot')].flatMap((element) => [...lineage(element)])));
  const read = (node) => {
    if (node instanceof Text) return node.data.replace(/\s+/g, ' ');
    if (!(node instanceof Element) || !isShown(node)) return '';
    const text = walked.has(node) ? childrenOf(node).map(read).join('') : (node.innerText ?? node.textContent);
    return /^(inline|contents)/.test(getComputedStyle(node).display) ? text : `\n${text}\n`;
  };
  return read(document.body ?? document.documentElement).trim();
}
api.shownText = () => shownText(allRoots());

api.saveDocument = () => Object.assign(document.createElement('a'), { href: location.href, download: '' }).click();

api.readStorage = () => {
  if (!/^https?:/.test(origin)) return null;
  const items = (storage) => Array.from({ length: storage.length }, (_, index) => storage.key(index)).map((name) => ({ name, value: storage.getItem(name) }));
  return { origin, localStorage: items(localStorage), sessionStorage: items(sessionStorage) };
};

api.writeStorage = (_, saved) => {
  for (const kind of ['localStorage', 'sessionStorage']) {
    for (const { name, value } of saved[kind] ?? []) window[kind].setItem(name, value);
  }
};
