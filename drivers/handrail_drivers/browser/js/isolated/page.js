// What a page says, and which of its lines its markup marks as a message, an error or a success.

const LIVE_REGIONS = '[role=status], [role=alert], [aria-live], output';
const MESSAGE_MARKS = /success|message|toast|snack|flash|notice|notif|alert|status|confirm/i;
const ERROR_MARKS = /error|invalid|danger|negative|(^|\s)err\s/i;
const SUCCESS_MARKS = /(?<!un)success|positive/i;
const MAX_COLOURED = 4000;
const MAX_ITEMS = 1000;
const MAX_FIELDS = 100;
const MAX_PASSING = 20;
const linesOf = (text) => (text ?? '').split('\n').map(tidy).filter(Boolean);
const marksOf = (element) => `${classesOf(element)} ${attribute(element, 'id')} `;

// A toast can come and go while the page settles. Notes the short texts that are drawn from now on.
function watchPassingLines() {
  state.passing?.watcher.disconnect();
  const [lines, errors, touched] = [new Set(), new Set(), new Set()];
  const look = () => {
    for (const element of touched) {
      const isMessage = element.isConnected && textOf(element).length <= MAX_LABEL && !nearest(element, FINDABLE) && isShown(element) && !lineage(element).take(3).some(isForScreenReaders);
      const isError = isMessage && [element, ...within(element, '*')].some((node) => ERROR_MARKS.test(marksOf(node)));
      for (const line of isMessage ? linesOf(element.innerText) : []) for (const set of isError ? [lines, errors] : [lines]) set.add(line);
    }
    touched.clear();
    if (lines.size >= MAX_PASSING) watcher.disconnect();
  };
  const watcher = new MutationObserver((changes) => {
    if (!touched.size) requestAnimationFrame(look);
    for (const { target, addedNodes } of changes.slice(-MAX_PASSING)) {
      const node = addedNodes[0] ?? target;
      const element = node instanceof Element ? node : parentOf(node);
      if (element && touched.size < MAX_PASSING) touched.add(element);
    }
  });
  watcher.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ['class', 'style', 'hidden'] });
  state.passing = { watcher, lines, errors };
}

function isRed(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g).map(Number);
  return red > 120 && red > 1.8 * Math.max(green, blue);
}

// The fields that the browser or the page has flagged, each with the reason that it gives.
function invalidFields(fields) {
  const isFlagged = (field) => matches(field, ':user-invalid, [aria-invalid=true]');
  const reasonOf = (field) => field.validationMessage || [...field.ariaErrorMessageElements ?? [], ...field.ariaDescribedByElements ?? []].map((note) => tidy(textOf(note))).join(' ');
  return fields.filter(isFlagged).map((field) => [labelOf(field), reasonOf(field)].filter(Boolean).join(': ').slice(0, MAX_LABEL));
}

api.readPage = () => {
  const said = (elements) => elements.values()
    .filter((element) => textOf(element).length < 2000 && !element.querySelector('input, select, textarea') && !matches(element, FINDABLE) && isShown(element) && !lineage(element).take(3).some(isForScreenReaders))
    .take(50).flatMap((element) => linesOf(element.innerText)).toArray();
  const roots = allRoots();
  const every = (selector) => everyMatch(selector, roots);
  const live = new Set(every(LIVE_REGIONS));
  const marked = every(`[class], [id], ${LIVE_REGIONS}`).map((element) => [element, marksOf(element)]);
  const saidIf = (isMeant) => said(marked.filter(([element, marks]) => isMeant(marks, element)).map(([element]) => element));
  const isSmall = roots.reduce((count, root) => count + root.querySelectorAll('*').length, 0) <= MAX_COLOURED;
  // One long string leaves the browser far sooner than a list of short ones. A table's rows start with a tab.
  const text = shownText(roots).split('\n').map((line) => (line.includes('\t') ? '\t' : '') + tidy(line)).join('\n');
  const fields = every(`${FIELDS}, ${TOGGLES}`).values().filter((field) => isShown(field) && !isUnderstudy(field)).take(MAX_FIELDS).toArray();
  const keysOf = (field) => [idsOf(field)[0], labelOf(field)].filter(Boolean);
  const gone = [...state.passing?.lines ?? []].filter((passing) => !text.includes(passing)).slice(0, MAX_PASSING);
  const gridLines = every(withRole('gridcell cell')).slice(0, MAX_ITEMS).filter((cell) => !matches(cell, 'td')).map(textOf);
  const modal = every(':modal, [aria-modal=true]').findLast(hasSize);
  return {
    document: performance.timeOrigin,
    text,
    items: [...every('li').slice(-MAX_ITEMS).map(textOf), ...gridLines].map(tidy),
    gone,
    fields: fields.flatMap(keysOf),
    filled: fields.filter((field) => kindOf(field) === 'text' && typedValue(field)).flatMap(keysOf),
    invalid: invalidFields(fields),
    asksPassword: fields.some((element) => element.type === 'password'),
    modal: modal ? dialogName(modal) : '',
    headings: said(every('h1, h2, h3')).slice(0, 5),
    messages: saidIf((marks, element) => live.has(element) || MESSAGE_MARKS.test(marks)),
    successes: saidIf((marks) => SUCCESS_MARKS.test(marks) && !ERROR_MARKS.test(marks)),
    errors: [...saidIf((marks) => ERROR_MARKS.test(marks)), ...gone.filter((line) => state.passing.errors.has(line))],
    red: isSmall ? said(every('*').filter((element) => childNodesOf(element)[0] instanceof Text && isRed(element))) : [],
  };
};
