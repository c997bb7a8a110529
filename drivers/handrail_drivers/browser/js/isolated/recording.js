// Evidence for the compiler: the locators that find an action's target on the live page, and what became of it.

const MAX_TWINS = 30;
const MAX_TOUCHED = 3; // fields, and as many other controls
const LARGE_PAGE = 5000; // elements; there, the search for locators ends with the first that works
const PASSING_CLASS = /\d\d|active|focus|hover|select|open|expand|check|dirty|touch|valid|empty|current|pristine|placeholder|default|filled|odd|even|^(css|sc|jsx|svelte)-|[^\w-]/i;

function cssStep(element) {
  const classes = classesOf(element).split(/\s+/).filter((name) => name && !PASSING_CLASS.test(name)).slice(0, 3);
  const marks = ['type', 'data-action', 'data-icon', 'data-testid', 'data-field', 'col-id'].filter((name) => /^[a-z][a-z_.-]*$/i.test(attribute(element, name)));
  const id = /^[a-z][a-z_-]*$/i.test(attribute(element, 'id')) ? `#${attribute(element, 'id')}` : '';
  return tagOf(element) + (id || classes.map((name) => `.${CSS.escape(name)}`).join('') + marks.map((name) => `[${name}="${attribute(element, name)}"]`).join(''));
}

// Selectors for an element, from the shortest: its own marks, its icon's, then those of the elements around it.
function* selectorsOf(element) {
  const icon = [...within(element, 'svg, i, img, span:empty')].map(cssStep).find((step) => /[.[#]/.test(step));
  const own = cssStep(element) + (icon && !hasWords(textOf(element)) ? `:has(${icon})` : '');
  yield own;
  const isInRoot = (node) => node.getRootNode() === element.getRootNode() && !isPage(node);
  for (const step of lineage(parentOf(element)).filter(isInRoot).map(cssStep).filter((some) => /[.[#]/.test(some)).take(5)) yield `${step} ${own}`;
}

const withAnyNumber = (text) => text.replace(/\d+([.,]\d+)*/g, ANY_NUMBER);

// A link's address, less whatever may be its record's own.
function anyAddressLike(link, pieces) {
  const squeezed = (text) => plain(text).replace(/[^\p{L}\p{N}]/gu, '');
  const data = new Set(pieces.map(squeezed).filter((text) => text !== squeezed(labelOf(link)) || text.length > 6));
  const isData = (part) => /\d|%/.test(part) || data.has(squeezed(part));
  return addressOf(link).split(/([/?&=#])/).map((part, place, parts) => (place % 2 === 0 && part && isData(part) && parts[place + 1] !== '=' ? ANY_TEXT : part)).join('');
}

// Ways to tell a control from the others in its own record.
function* waysInRecord(control, role, pieces) {
  const names = labelsOf(control).slice(0, 2);
  const others = pieces.filter((piece) => piece.length > 2 && !names.includes(piece)).sort((one, other) => other.length - one.length);
  for (const name of names) yield { role, name: others.reduce((text, piece) => text.replaceAll(piece, ANY_TEXT), name) };
  if (control instanceof HTMLAnchorElement && isAddress(control.href)) yield { role, code: anyAddressLike(control, pieces) };
  const column = columnOf(control);
  if (column) yield { role: role === 'text' ? 'cell' : roleOf(control), column };
  if (role !== 'text') yield { role: roleOf(control) };
  for (const id of idsOf(control)) yield { id: withAnyNumber(id) };
  yield* selectorsOf(control).take(2).map((css) => ({ css }));
}

// The locators that find the control and nothing else, on the whole page and among the controls of its record.
function tryLocators(control) {
  const [kind, roots] = [kindOf(control), allRoots()];
  const [role, kinds] = /press|other/.test(kind) ? [roleFor(control), []] : ['', /select|choice/.test(kind) ? ['select', 'choice'] : [kind]];
  const isLarge = document.getElementsByTagName('*').length > LARGE_PAGE;
  const isIt = (element) => isInside(element, control) || isInside(control, element) || doesTheSame(control, element);
  const finds = (locator, where = roots) => search(locator, kinds, { roots: where, most: MAX_TWINS });
  const isSure = (found) => found.length === 1 && isIt(found[0]);
  const tried = [];
  const wantsMore = () => !isLarge || !tried.length;
  const attempt = (locator) => wantsMore() && isSure(finds(locator)) && tried.push(locator);

  const names = labelsOf(control).slice(0, isLarge ? 1 : 3);
  const namesakes = names.length ? finds({ role, name: names[0] }) : [];
  if (isSure(namesakes)) tried.push({ role, name: names[0] });
  for (const name of names.slice(1)) attempt({ role, name });
  if (/\d/.test(names[0] ?? '') && /\p{L}{2}/u.test(names[0])) attempt({ role, name: withAnyNumber(names[0]) });

  const record = recordOf(control);
  const placed = record.flatMap((part) => placedPiecesOf(part)).slice(0, 16);
  const pieces = placed.map(([piece]) => piece);
  const isSureInRecord = (way) => isSure(search(way, kinds, { roots: [...record, ...roots.slice(1).filter((root) => record.some((part) => isInside(root.host, part)))] }));
  const inRecord = pieces.length ? waysInRecord(control, role, pieces).filter(isSureInRecord).toArray() : [];
  const isRow = record.some((part) => matches(part, ROWS));

  if (!isSure(namesakes) && !(isLarge && isRow)) {
    const base = names.length ? [{ role, name: names[0] }] : inRecord.slice(0, 2);
    const anchors = [...new Set([...sectionTitles(control), ...pieces, ...(names.length ? ownTexts([control, ...namesakes.filter((other) => !isIt(other))])(control) : [])])];
    const ways = anchors.filter((text) => text !== names[0] && hasWords(text)).slice(0, 6).values().flatMap((text) => base.map((way) => ({ ...way, within: text })));
    tried.push(...ways.filter((way) => isSure(finds(way))).take(3));
  }
  // What opens a list may be called by the value that it shows, so it is tried by the label beside it too.
  const label = /press|other/.test(kind) && !isAddress(control.href) && !record.some((part) => within(part, CELLS).length > 3) ? wordsBeside(control, 'previousSibling') : '';
  if (label) attempt({ css: selectorsOf(control).next().value, within: label });
  for (const id of idsOf(control)) attempt(control.type === 'radio' ? { id, code: attribute(control, 'value') } : { id });
  if (control instanceof HTMLAnchorElement && isAddress(control.href)) attempt({ role, code: addressOf(control) });
  selectorsOf(control).some((css) => !wantsMore() || attempt({ css }));
  const last = names.length && !isSure(namesakes) ? [{ role, name: names[0] }] : tried.length ? [] : [{ css: selectorsOf(control).next().value }];
  for (const way of last) {
    const nth = Array.from({ length: isLarge ? 1 : 12 }, (_, place) => place).find((place) => finds({ ...way, nth: place }).some(isIt));
    if (nth !== undefined) tried.push({ ...way, nth });
  }
  return {
    tried,
    tried_in_record: inRecord,
    record: placed.map(([text, holder]) => ({ text, column: isRow ? columnOf(holder) : '' })),
    in_row: isRow,
    twins: namesakes.filter((other) => !isIt(other)).length,
  };
}

// Typing after a click describes the same field again, so its locators are kept.
function identified(control) {
  if (state.identified?.control.deref() !== control || !isField(control)) state.identified = { control: new WeakRef(control), locators: tryLocators(control) };
  const isLayer = (node) => !isPage(node) && !isForScreenReaders(node) && (matches(node, `${LISTS}, [popover]`) || isFloating(node));
  return { ...stateOf(control), ...state.identified.locators, layers: lineage(parentOf(control)).filter(isLayer).map(refOf).toArray() };
}

function identify(element) {
  const control = controlOf(element);
  const kind = kindOf(control);
  if (isPage(control) && kind === 'other') return remember(control, control) ?? stateOf(control);
  const field = /press|other/.test(kind) && !isAddress(control.href) ? fieldBeside(control) : undefined;
  const isOpener = field && kindOf(field) !== 'select' && !(control instanceof HTMLInputElement) && !/\p{L}{2}/u.test(contentOf(control));
  const identity = {
    field: isOpener ? identified(field) : null,
    ...identified(control),
    pieces: /press|other/.test(kind) && textOf(control).length <= 4 * MAX_LABEL ? piecesOf(control).slice(0, 8) : [],
    clickable: kind === 'other' && (getComputedStyle(element).cursor === 'pointer' || lineage(element).take(3).some((node) => attribute(node, 'onclick'))),
  };
  remember(control, isOpener ? field : control);
  return identity;
}

// The driver asks afterwards what became of the last control that it described, and of the few before it.
function remember(control, touched) {
  state.hit?.watcher?.disconnect();
  const hit = (state.hit = { control: new WeakRef(control), at: Date.now(), changed: false });
  const known = [...(state.touched ?? []).map((ref) => ref.deref()).filter((other) => other?.isConnected && other !== touched), touched];
  const kept = known.filter((other) => isField(other) || !(isPage(other) || nearest(other, LISTS) || matches(other, TOGGLES)));
  state.touched = [true, false].flatMap((wanted) => kept.filter((other) => isField(other) === wanted).slice(-MAX_TOUCHED)).map((other) => new WeakRef(other));
  watchPassingLines();
  if (kindOf(control) !== 'other') return;
  hit.watcher = new MutationObserver((changes) => {
    // Text that changes by itself, as a clock's does, is no sign that the click did anything.
    hit.changed ||= changes.some((change) => change.type === 'attributes' || [...change.addedNodes, ...change.removedNodes].some((node) => node instanceof Element));
    if (hit.changed) hit.watcher.disconnect();
  });
  hit.watcher.observe(document, { subtree: true, childList: true, attributes: true });
}

api.readHit = () => {
  let control = state.hit?.control.deref();
  if (!control) return null;
  if (control.type === 'radio' && !control.checked) { // An arrow key checks another of the group.
    control = [...control.getRootNode().querySelectorAll('input:checked')].find((other) => other.name === control.name && other.form === control.form) ?? control;
  }
  state.hit.watcher?.disconnect();
  const isThere = (element) => element?.isConnected && !!faceOf(element);
  return {
    at: state.hit.at,
    changed: state.hit.changed,
    vanished: !isThere(control),
    control: /press|other/.test(kindOf(control)) ? null : stateOf(control),
    touched: state.touched.map((ref) => ref.deref()).filter((other) => other !== control && isThere(other)).map(stateOf),
  };
};
