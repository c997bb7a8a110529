// Finding the controls that a locator means. Recording tries its locators with this same code.

const [ANY_TEXT, ANY_NUMBER] = ['\ufffc', '\ufff9'];
const WILDCARDS = /[\ufffc\ufff9]/;

// Gives a test for whether a text reads as wanted, whole.
function reader(wanted) {
  const text = plain(wanted);
  if (!WILDCARDS.test(text)) return (other) => plain(other) === text;
  const source = text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll(ANY_TEXT, '.*').replaceAll(ANY_NUMBER, '\\d[\\d.,]*');
  const pattern = new RegExp(`^${source}$`);
  return (other) => pattern.test(plain(other));
}

// The longest run of plain letters in a name. Whatever has the name has this in its markup.
const clueOf = (name) => (plain(name).match(/[a-z]+|[0-9]+/g) ?? []).reduce((best, word) => (word.length > best.length ? word : best), '');

// Naming a control asks for styles, which is slow on a long page. Most can be ruled out by their markup alone.
function mayBeNamed(element, clue) {
  const isPlain = matches(element, 'a, button, td, th, li, span, div, p') && !element.firstElementChild && !shadowOf(element) && !matches(element, `${FIELDS}, ${TOGGLES}`);
  const hasOtherName = matches(element, '[aria-label], [aria-labelledby], [title]') || element.labels?.length;
  return !isPlain || hasOtherName || !textOf(element) || plain(textOf(element)).includes(clue);
}

// The elements whose text holds the clue, and the few around each, since a text may be split over several.
function* holdersOf(clue, roots) {
  const seen = new Set();
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let text; (text = walker.nextNode());) {
      const own = text.data.toLowerCase().trim();
      if (!own || !(own.includes(clue) || (own.length < 40 && clue.includes(own.match(/[a-z]+$|[0-9]+$/)?.[0] ?? '\0')) || plain(own.length < 80 ? own : '').includes(clue))) continue;
      for (const element of lineage(parentOf(text)).take(3)) {
        if (isPage(element) || textOf(element).length > 4 * MAX_LABEL) break;
        if (!seen.has(element)) yield element;
        seen.add(element);
      }
    }
  }
}

function candidatesFor({ role, name, id, css }, kinds, roots) {
  if (css) return everyMatch(css, roots);
  if (id) return everyMatch(['data-testid', 'name', 'id'].map((key) => (WILDCARDS.test(id) ? `[${key}]` : `[${key}="${CSS.escape(id)}"]`)).join(), roots);
  if (role === 'cell') return everyMatch(CELLS, roots);
  if (role === 'text') return [...new Set([...holdersOf(clueOf(name), roots), ...everyMatch('[aria-label], [title], [alt]', roots)])].filter((element) => !holdsControls(element));
  // Long pages are mostly links, so these are left out at once where they cannot be meant.
  const mayBeLink = role ? role === 'link' : !kinds.length || kinds.includes('press');
  return everyMatch(`button, input, select, textarea, summary, [role], [contenteditable], [aria-haspopup]${mayBeLink ? ', a, area' : ''}`, roots).filter((element) => matches(element, FINDABLE));
}

const addressOf = (link) => link.pathname + link.search + (/^#[/!]/.test(link.hash) ? link.hash : '');

// Two controls that do the same thing are one target, as Save above a form and Save below it are.
function doesTheSame(one, other) {
  const traits = (control) => ['name', 'value', 'formaction', 'onclick', 'data-method'].map((name) => attribute(control, name)).join('\n');
  if (traits(one) !== traits(other)) return false;
  if (one instanceof HTMLAnchorElement) return isAddress(one.href) && one.href === other.href;
  const record = (button) => nearest(button, ROWS) && recordPieces(button).filter(([, holder]) => !nearest(holder, FINDABLE)).length && nearest(button, ROWS);
  return one.type === 'submit' && other.type === 'submit' && !!one.form && one.form === other.form && (record(one) || null) === (record(other) || null);
}

// Keeps the controls whose record, or else whose surroundings, show the text.
function keepWithin(found, { within: text, key_column: column, is_record: isRecord }) {
  const [reads, readsColumn, clue] = [reader(text), reader(column ?? ''), clueOf(text)];
  const mayHold = (element) => { // cheap, for a long table
    const row = nearest(element, 'tr:not([aria-rowindex])');
    return !row || plain(textOf(row)).includes(clue) || !!nearest(parentOf(row), ROWS);
  };
  const inRecord = found.filter((element) => mayHold(element) && recordPieces(element).some(([piece, holder]) => reads(piece) && (!column || readsColumn(columnOf(holder)))));
  if (inRecord.length || (isRecord && (found.length < 2 || found.some((element) => nearest(element, ROWS))))) return inRecord;
  const own = ownTexts(found);
  return found.filter((element) => [...(isRecord ? [] : sectionTitles(element)), ...own(element)].some(reads));
}

// `roots` is where to look, `most` bounds the work on a long page, and `isUsable` says what counts as displayed.
function search(locator, kinds = [], { roots = allRoots(), most = Infinity, isUsable = faceOf } = {}) {
  const { role, name, id, code, column, nth } = locator;
  const [readsName, readsId, readsCode, readsColumn] = [name, id, code, column].map((text) => reader(text ?? ''));
  const clue = clueOf(name ?? '');
  let found = candidatesFor(locator, kinds, roots).values().filter((element) =>
    (!id || idsOf(element).some(readsId))
    && (!code || readsCode(element instanceof HTMLAnchorElement ? addressOf(element) : attribute(element, 'value')))
    && (!role || role === 'cell' || roleFor(element) === role)
    && (!kinds.length || kinds.includes(kindOf(element)))
    && !(element instanceof HTMLOptionElement) && (locator.css || !isWrapper(element))
    && (!name || mayBeNamed(element, clue))
    && isUsable(element)
    && (!name || labelsOf(element).some(readsName))).take(locator.within ? Infinity : most).toArray();
  // A wrapper has the name of what it wraps.
  const all = new Set(found);
  for (const element of found) for (const outer of lineage(parentOf(element))) all.delete(outer);
  found = [...all];
  const prefer = (isBetter) => { found = found.length > 1 && found.some(isBetter) ? found.filter(isBetter) : found; };
  if (locator.within) found = keepWithin(found, locator);
  if (column) found = found.filter((element) => readsColumn(columnOf(element)));
  if (name) prefer((element) => readsName(labelOf(element)));
  prefer((element) => nearest(element, DIALOGS)); // An open dialog is the only part of the page that can be used.
  if (nth !== undefined && nth !== null) return found.slice(nth, nth + 1);
  return found.filter((element, index) => !index || !doesTheSame(found[0], element));
}

// Gives the states of the matches, and keeps the elements for `foundAt`.
api.findControls = (_, locator, kinds) => {
  try {
    state.found = search(locator, kinds).slice(0, 5);
  } catch (error) {
    if (error.name === 'SyntaxError') return null; // in the locator's CSS
    throw error;
  }
  return state.found.map(stateOf);
};

api.foundAt = (_, index) => state.found?.[index];

// For a match that is in the page but not displayed: the thing around it whose hover may bring it out.
api.findHiding = (_, locator, kinds) => {
  const found = search(locator, kinds, { isUsable: () => true });
  return api.findHolder(found.length === 1 ? found[0] : document.documentElement);
};

api.findHolder = (control) => {
  const isInReach = (node) => hasSize(node) && rectOf(node)[0] + rectOf(node)[2] > 0 && rectOf(node)[1] + scrollY > -rectOf(node)[3] && getComputedStyle(node).pointerEvents !== 'none';
  const outer = lineage(parentOf(control)).find(isInReach);
  state.found = outer && !isPage(outer) && rectOf(outer)[3] <= 200 ? [outer] : [];
  return state.found.map(stateOf);
};

// The names of the controls of the same sort, or the records of the same table, for an error message.
api.namesLike = (_, locator, kinds) => {
  if (locator.within) {
    const others = search({ ...locator, within: '', nth: null }, kinds, { most: 30 });
    if (others.length) return others.flatMap((element) => recordPieces(element).map(([piece]) => piece));
  }
  const role = /^(text|cell)$/.test(locator.role) ? '' : locator.role;
  return search({ role }, kinds, { most: 300 }).map(labelOf).filter(Boolean);
};

// A long list may draw only the rows in view. Scrolls each such list on, and says whether any moved.
api.scrollRecords = (_, fromTop) => {
  const rows = everyMatch(`${withRole('row listitem')}, tr, li`).filter(hasSize);
  const isPartlyDrawn = (node) => canScroll(node) && rows.filter((row) => node.contains(row)).reduce((sum, row) => sum + rectOf(row)[3], 0) < node.scrollHeight * 0.9;
  const lists = new Set([...new Set(rows.map(parentOf))].map((parent) => lineage(parent).take(6).find(isPartlyDrawn)).filter(Boolean));
  return [...lists].map((list) => scrollOn(list, fromTop)).some(Boolean);
};

// The control that leads to a list's next page. A form's own Next is in no pager, and has no page numbers beside it.
api.findNextPage = () => {
  const marks = (node) => `${classesOf(node)} ${attribute(node, 'rel')} ${attribute(node, 'aria-label')} ${attribute(node, 'title')}`;
  const isNext = (control) => /^[›»>→]$/.test(tidy(textOf(control))) || /next/i.test([control, parentOf(control), ...within(control, '*')].map(marks).join());
  const isPager = (node) => /pagina|pager|paging|pages/i.test(marks(node)) || (rectOf(node)[3] < 80 && piecesOf(node).includes('1') && piecesOf(node).includes('2'));
  const isUsable = (control) => hasSize(control) && !lineage(control).take(2).some((node) => matches(node, ':disabled, [aria-disabled=true], [class*=disabled i]'));
  const found = everyMatch(`a, button, ${withRole('button link')}`).filter((control) => textOf(control).length < 40 && isNext(control) && lineage(control).take(5).some(isPager));
  state.found = found.filter(isUsable).sort((one, other) => /last/i.test(marks(one)) - /last/i.test(marks(other))).slice(0, 1);
  return state.found.map(stateOf);
};

const canScroll = (node) => !isPage(node) && node.clientHeight > 0 && node.scrollHeight > node.clientHeight + 4 && getComputedStyle(node).overflowY !== 'visible';

function scrollOn(list, fromTop) {
  const before = list.scrollTop;
  list.scrollTo({ top: fromTop ? 0 : before + list.clientHeight * 0.9, behavior: 'instant' });
  return Math.abs(list.scrollTop - before) >= 1;
}
