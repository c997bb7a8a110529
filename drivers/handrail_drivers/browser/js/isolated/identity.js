// What a control is, in terms that hold when the page is laid out anew, and finding it again by them.

const FIELD_ROLES = withRole('textbox searchbox combobox spinbutton');
const FINDABLE = `${PRESSABLE}, input, select, textarea, [contenteditable]:not([contenteditable=false i]), ${FIELD_ROLES}`;
const TOGGLES = `input:is([type=checkbox i], [type=radio i]), ${withRole('checkbox radio switch')}`;
const ROWS = `tr, li, article, ${withRole('row listitem')}`;
const MAX_PIECES = 40;
const MAX_TWINS = 30; // Enough to tell what sets a control apart. Replay looks at them all.
const MAX_LABEL = 200;

const plain = (text) => tidy(text).normalize('NFKC').toLowerCase().replace(/^[\s*]+|[\s:*]+$/g, '');
const ANY_TEXT = '\ufffc';
const wildcardOf = (wanted) => new RegExp(`^${wanted.split(ANY_TEXT).map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('.*')}$`);
const reads = (text, wanted) => (wanted.includes(ANY_TEXT) ? wildcardOf(wanted).test(plain(text)) : plain(text) === wanted);
const textOf = getter(Node, 'textContent');
const hasSize = (element) => isShown(element) && rectOf(element)[2] > 1 && rectOf(element)[3] > 1;

function kindOf(element) {
  if (element instanceof HTMLSelectElement) return 'select';
  if (matches(element, TOGGLES)) return 'toggle';
  if (matches(element, 'input[type=file i]')) return 'file';
  if (entryOf(element) || matches(element, 'input:is([type=range i], [type=color i])')) return 'text';
  return matches(element, FINDABLE) ? 'press' : 'other';
}

// What a person clicks: a styled checkbox or file field is often hidden behind its label.
const faceOf = (control) => [control, ...(/toggle|file/.test(kindOf(control)) ? control.labels ?? [] : [])].find(hasSize);

function controlOf(element) {
  const chain = [...lineage(element)];
  const nearest = chain.find((node) => matches(node, FINDABLE) || node.control instanceof Element);
  if (nearest instanceof HTMLLabelElement && nearest.control) return nearest.control;
  if (nearest instanceof HTMLOptionElement) return nearest.closest('select') ?? nearest;
  return nearest ?? chain.slice(0, 3).find((node) => !holdsControls(node) && labelOf(node)) ?? element;
}

// Many forms put the words beside a field and never tie the two together.
function wordsBeside(field, direction) {
  for (const node of [...lineage(field)].slice(0, 4)) {
    for (let other = node[direction]; other; other = other[direction]) {
      if (other instanceof Element && isShown(other) && (matches(other, FINDABLE) || other.querySelector('input, select, textarea'))) return '';
      const words = tidy(contentOf(other, false, false));
      if (plain(words)) return words.length <= 80 ? words : '';
    }
  }
  return '';
}

function labelOf(element) {
  const kind = kindOf(element);
  if (kind === 'other' && textOf(element).length > 4 * MAX_LABEL) return '';
  const isField = kind !== 'press' && kind !== 'other';
  const beside = () => (kind === 'toggle' && wordsBeside(element, 'nextSibling')) || wordsBeside(element, 'previousSibling');
  return (namesOf(element)[0] ?? (isField ? beside() : '')).slice(0, MAX_LABEL).replace(/^[\s*]+(?=\S)|(?<=[^\s:*])[\s:*]+$/g, '');
}

const idsOf = (element) => ['data-testid', 'name', 'id'].map((name) => attribute(element, name)).filter(Boolean);
const roleFor = (element) => (kindOf(element) === 'other' ? 'text' : roleOf(element));

// Naming a control asks for styles, which is slow on a long page. Most can be ruled out by their markup alone.
function mayBeNamed(element, name) {
  const word = name.match(/[a-z0-9]+/)?.[0];
  const isPlain = matches(element, 'a, button, td, th, li, span, div, p') && !element.firstElementChild && !shadowOf(element);
  const hasOtherName = matches(element, '[aria-label], [aria-labelledby], [title]') || element.labels?.length;
  return !word || !isPlain || hasOtherName || !textOf(element) || plain(textOf(element)).includes(word);
}

function namesakes({ role, name, id, code }, kinds, most = Infinity) {
  const wanted = plain(name);
  const squeezed = (text) => plain(text).replaceAll(' ', '');
  const holdsText = (element) => textOf(element).length <= 4 * MAX_LABEL && !holdsControls(element)
    && (!textOf(element).trim() || hintsOf(element).some(Boolean) || squeezed(textOf(element)).includes(squeezed(name).split(ANY_TEXT)[0].slice(0, 3)));
  const isOther = role === 'text';
  // Long pages are mostly links, so these are left out at once where they cannot be meant.
  const mayBeLink = role ? role === 'link' : !kinds.length || kinds.includes('press');
  const candidates = `button, input, select, textarea, summary, [role], [contenteditable]${mayBeLink ? ', a, area' : ''}`;
  const found = everyMatch(isOther ? 'body *, :host *' : candidates).values().filter((element) =>
    (isOther || matches(element, FINDABLE))
    && (!id || idsOf(element).includes(id))
    && (!code || reads(element instanceof HTMLAnchorElement ? element.pathname + element.search : attribute(element, 'value'), plain(code)))
    && (!role || roleFor(element) === role)
    && (!kinds.length || kinds.includes(kindOf(element)))
    && !(element instanceof HTMLOptionElement)
    && (!wanted || (mayBeNamed(element, wanted) && (!isOther || holdsText(element))))
    && faceOf(element)
    && (!wanted || reads(labelOf(element), wanted))).take(most).toArray();
  // A wrapper has the name of what it wraps, and an open modal is the only part of the page that can be used.
  const all = new Set(found);
  for (const element of found) for (const outer of lineage(parentOf(element))) all.delete(outer);
  const inModal = [...all].filter((element) => [...lineage(element)].some((node) => matches(node, ':modal, [aria-modal=true]')));
  return inModal.length ? inModal : [...all];
}

function piecesOf(element, pieces = []) {
  if (pieces.length >= MAX_PIECES || matches(element, 'script, style, select, textarea') || !isShown(element)) return pieces;
  const children = childrenOf(element);
  const isLeafy = matches(element, 'td, th, legend, caption, h1, h2, h3, h4, h5, h6') && textOf(element).length <= MAX_LABEL;
  const own = [isLeafy ? contentOf(element) : '', matches(element, FINDABLE) ? '' : attribute(element, 'aria-label')];
  for (const node of [...own, ...children]) {
    if (node instanceof Element) piecesOf(node, pieces);
    const text = tidy(node instanceof Text ? node.data : typeof node === 'string' ? node : '');
    if (plain(text) && text.length <= MAX_LABEL && !pieces.includes(text)) pieces.push(text);
  }
  return pieces;
}

// Many lists are made of plain blocks. The block around a control ends before the page's own fields, such as a search box.
const cardOf = (element) => [...lineage(element)].slice(1, 4).findLast((node) => !matches(node, 'html, body, main') && !node.querySelector('input:not([type=hidden i]), select, textarea'));

// Gives, for each of some namesakes, the texts that belong to it: its row, or the largest part of the page with no other.
function surroundings(found) {
  const holders = new Map();
  for (const element of found) for (const node of lineage(element)) holders.set(node, (holders.get(node) ?? 0) + 1);
  return (element) => {
    const own = [...lineage(element)].filter((node) => holders.get(node) === 1);
    const region = own.find((node) => matches(node, ROWS) && piecesOf(node).length > 1) ?? own.at(-1) ?? element;
    const isWhole = region === document.documentElement;
    const card = isWhole && cardOf(element); // The first texts of a whole page may be only its menus.
    return [...(isWhole ? [document.title, window.name].filter(Boolean) : []), ...piecesOf(region), ...(card ? piecesOf(card) : [])];
  };
}

// A Save button above a form and one below it are one control for our purposes.
function doesTheSame(one, other) {
  if (one instanceof HTMLAnchorElement) return /^https?:[^#]*$/.test(one.href) && one.href === other.href && !attribute(one, 'onclick');
  const traits = (button) => ['name', 'value', 'formaction', 'onclick'].map((name) => attribute(button, name)).join('\n');
  const isInRow = (button) => [...lineage(button)].some((node) => matches(node, ROWS));
  return one.type === 'submit' && other.type === 'submit' && !!one.form && one.form === other.form && traits(one) === traits(other) && !isInRow(one);
}

function stateOf(control) {
  const kind = kindOf(control);
  const chosen = kind === 'select' ? [...control.selectedOptions] : [];
  const values = {
    select: () => chosen.map((option) => tidy(option.label)).join('\n'),
    file: () => [...control.files].map((file) => file.name).join('\n'),
    text: () => (typeof control.value === 'string' ? control.value : control.innerText.replace(/\n$/, '').replaceAll('\u00a0', ' ')),
  };
  return {
    kind,
    role: roleFor(control),
    name: labelOf(control),
    id: control.type === 'radio' ? attribute(control, 'name') : idsOf(control)[0] ?? '',
    input: attribute(control, 'inputmode') === 'decimal' ? 'number' : control instanceof HTMLInputElement ? control.type : '',
    value: values[kind]?.() ?? '',
    code: kind === 'select' ? chosen.map((option) => option.value).join('\n') : kind === 'toggle' ? attribute(control, 'value') : '',
    checked: control instanceof HTMLInputElement ? control.checked : attribute(control, 'aria-checked') === 'true',
    enabled: !matches(control, ':disabled, [aria-disabled=true]'),
    href: control instanceof HTMLAnchorElement ? control.href : '',
    submits: matches(control, BUTTONS) && !!control.form && /submit|image/.test(control.type),
  };
}

function identify(element) {
  const control = controlOf(element);
  const identity = stateOf(control);
  const { kind, role, name, id } = identity;
  const locator = { role: /press|other/.test(kind) ? role : '', name, id: name ? '' : id };
  const isTwin = (other) => !isInside(other, control) && !isInside(control, other) && !doesTheSame(control, other);
  const twins = name || id ? namesakes(locator, [kind], MAX_TWINS).filter(isTwin) : [];
  const around = surroundings([control, ...twins]);
  const shared = new Set(twins.flatMap(around).map(plain));
  const row = [...lineage(control)].find((node) => matches(node, ROWS) && piecesOf(node).length > 1);
  const card = !row && /press|other/.test(kind) && cardOf(control);
  remember(control, kind);
  watchPassingLines();
  return {
    ...identity,
    id: twins.length ? idsOf(control).find((own) => !twins.some((twin) => idsOf(twin).includes(own))) ?? '' : id,
    clickable: kind === 'other' && (getComputedStyle(element).cursor === 'pointer' || [...lineage(element)].slice(0, 3).some((node) => attribute(node, 'onclick'))),
    twins: twins.length,
    row: row ? piecesOf(row) : [],
    card: card ? piecesOf(card) : [],
    apart: twins.length ? around(control).filter((piece) => !shared.has(plain(piece))) : [],
  };
}

// The driver asks afterwards what became of the last control that it described.
function remember(control, kind) {
  state.hit?.watcher?.disconnect();
  const hit = (state.hit = { control: new WeakRef(control), at: Date.now(), changed: false });
  if (kind !== 'other') return;
  hit.watcher = new MutationObserver((changes) => {
    // Text that changes by itself, as a clock's does, is no sign that the click did anything.
    hit.changed ||= changes.some((change) => change.type === 'attributes' || [...change.addedNodes, ...change.removedNodes].some((node) => node instanceof Element));
    if (hit.changed) hit.watcher.disconnect();
  });
  hit.watcher.observe(document, { subtree: true, childList: true, attributes: true });
}

api.readHit = () => {
  let control = state.hit?.control.deref();
  if (control?.type === 'radio' && !control.checked) { // An arrow key checks another of the group.
    control = [...control.getRootNode().querySelectorAll('input:checked')].find((other) => other.name === control.name && other.form === control.form) ?? control;
  }
  state.hit?.watcher?.disconnect();
  return control && { at: state.hit.at, changed: state.hit.changed, control: /press|other/.test(kindOf(control)) ? null : stateOf(control) };
};

// Gives the states of the matches, and keeps the elements for `foundAt`.
api.findControls = (_, locator, kinds) => {
  let found = namesakes(locator, kinds);
  if (locator.within) {
    const around = surroundings(found);
    found = found.filter((element) => around(element).some((piece) => reads(piece, plain(locator.within))));
  }
  state.found = found.filter((element, index) => !index || !doesTheSame(found[0], element)).slice(0, 5);
  return state.found.map(stateOf);
};

api.foundAt = (_, index) => state.found?.[index];
api.readControl = (control) => (control.isConnected ? stateOf(control) : null);
