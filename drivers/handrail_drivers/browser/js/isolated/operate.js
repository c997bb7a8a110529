// Getting a found control ready for real input, and reading what a page says.

const isInside = (element, control) => [...lineage(element)].includes(control);

// Whether a press on this element operates the control, and not some other control inside or over it.
const reaches = (element, control) => isInside(element, faceOf(control) ?? control) && (controlOf(element) === control || kindOf(controlOf(element)) === 'other');

function pointOn(control) {
  const face = faceOf(control);
  const root = Node.prototype.getRootNode.call(face);
  for (const { x, y, width, height } of [...face.getClientRects()].slice(0, 3)) {
    for (const [across, down] of [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8]]) {
      const point = [x + width * across, y + height * down];
      const top = root.elementFromPoint(...point);
      if (top && (reaches(top, control) || (top === root.host && !face.firstElementChild))) return point;
    }
  }
  return null;
}

// The page can move between our look and the press. A press that lands elsewhere must then do nothing.
function voidIfMissed(control) {
  state.guard?.abort();
  const guard = (state.guard = new AbortController());
  let missed = null;
  const judge = (event) => {
    if (!event.isTrusted) return;
    const first = event.composedPath()[0];
    // From out here, a press inside a closed shadow root looks like one on its host.
    missed ??= !(isInside(first, faceOf(control) ?? control) || (isInside(control, first) && !first.contains(control)));
    if (missed) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    if (!missed || event.type === 'click') guard.abort();
  };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) addEventListener(type, judge, { capture: true, signal: guard.signal });
}

// `block` is where to scroll it to; `nearest` leaves a control alone that is in view.
api.aim = (control, block, isGuarded) => {
  if (!control.isConnected || !faceOf(control)) return null;
  faceOf(control).scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
  const point = pointOn(control);
  if (point && isGuarded) voidIfMissed(control);
  watchPassingLines();
  return point;
};

api.disarm = () => state.guard?.abort();

// `caret` is `all`, `end` or nothing.
api.focusControl = (control, caret) => {
  if (!control.isConnected || (caret && control.readOnly)) return false;
  control.focus();
  if (!isInside(api.innermost(Node.prototype.getRootNode.call(control)) ?? document.documentElement, control)) return false;
  if (caret && control.select) control.select();
  else if (caret) getSelection().selectAllChildren(control);
  if (caret === 'end' && control.value !== '') getSelection().modify('move', 'forward', 'character');
  return true;
};

api.leaveField = () => {
  const element = api.innermost(null);
  if (entryOf(element)) element.blur();
};

// These take no typed text. Gives false for a field that does.
api.setPickedValue = (field, text) => {
  if (!(field instanceof HTMLInputElement) || !/^(date|time|month|week|color|range)/.test(field.type)) return false;
  field.value = text;
  announce(field);
  return true;
};

api.chooseOptions = (select, wanted, byCode) => {
  const options = [...select.options].filter((option) => !option.matches(':disabled'));
  const textOfOption = (option) => tidy(byCode ? option.value : option.label).normalize('NFC');
  const chosen = [];
  for (const text of wanted.map((text) => tidy(text).normalize('NFC'))) {
    const tests = [(option) => textOfOption(option) === text, (option) => textOfOption(option).toLowerCase() === text.toLowerCase(), (option) => !text && !option.value];
    const hits = tests.map((test) => options.filter(test)).find((some) => some.length) ?? [];
    if (new Set(hits.map((option) => option.value)).size !== 1) return { text, count: hits.length, known: options.slice(0, 12).map(textOfOption) };
    chosen.push(hits[0]);
  }
  select.focus();
  if (chosen.length !== select.selectedOptions.length || chosen.some((option) => !option.selected)) {
    select.selectedIndex = -1;
    for (const option of chosen) option.selected = true;
    announce(select);
  }
  return { labels: options.filter((option) => chosen.includes(option)).map((option) => tidy(option.label)) };
};

const LIVE_REGIONS = '[role=status], [role=alert], [aria-live], output';
const MESSAGE_MARKS = /success|message|toast|flash|notice|notif|alert|status|confirm/i;
const ERROR_MARKS = /error|invalid|danger|(^|\s)err\s/i;
const SUCCESS_MARKS = /(?<!un)success/i;
const MAX_COLOURED = 4000;
const MAX_ITEMS = 1000;
const MAX_PASSING = 20;
const firstIds = (elements) => elements.map((element) => idsOf(element)[0]).filter(Boolean);
const linesOf = (text) => (text ?? '').split('\n').map(tidy).filter(Boolean);

// A toast can come and go while the page settles. Notes the short texts that are drawn from now on.
function watchPassingLines() {
  state.passing?.watcher.disconnect();
  const [lines, touched] = [new Set(), new Set()];
  const look = () => {
    for (const element of touched) {
      const isMessage = element.isConnected && textOf(element).length <= MAX_LABEL && !matches(element, FINDABLE) && isShown(element);
      if (isMessage) for (const line of linesOf(element.innerText)) lines.add(line);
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
  state.passing = { watcher, lines };
}

api.readPage = () => {
  const said = (elements) => elements.values()
    .filter((element) => textOf(element).length < 2000 && !element.querySelector('input, select, textarea') && !matches(element, FINDABLE) && isShown(element))
    .take(50).flatMap((element) => linesOf(element.innerText)).toArray();
  const isRed = (element) => {
    const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g).map(Number);
    return red > 120 && red > 1.8 * Math.max(green, blue);
  };
  const field = api.innermost(null);
  const roots = allRoots();
  const every = (selector) => everyMatch(selector, roots);
  const live = new Set(every(LIVE_REGIONS));
  const marked = every(`[class], [id], ${LIVE_REGIONS}`).map((element) => [element, `${attribute(element, 'class')} ${attribute(element, 'id')}`]);
  const saidIf = (isMeant) => said(marked.filter(([element, marks]) => isMeant(marks, element)).map(([element]) => element));
  const isSmall = roots.reduce((count, root) => count + root.querySelectorAll('*').length, 0) <= MAX_COLOURED;
  // One long string leaves the browser far sooner than a list of short ones. A table's rows start with a tab.
  const text = shownText(roots).split('\n').map((line) => (line.includes('\t') ? '\t' : '') + tidy(line)).join('\n');
  const fields = every('input, select, textarea').values().filter(isShown).take(MAX_PIECES).toArray();
  return {
    document: performance.timeOrigin,
    text,
    items: every('li').slice(-MAX_ITEMS).map(textOf).map(tidy),
    gone: [...state.passing?.lines ?? []].filter((passing) => !text.includes(passing)).slice(0, MAX_PASSING),
    fields: firstIds(fields),
    filled: firstIds(fields.filter((element) => entryOf(element) && element.value)),
    asksPassword: fields.some((element) => element.type === 'password'),
    messages: saidIf((marks, element) => live.has(element) || MESSAGE_MARKS.test(marks)),
    successes: saidIf((marks) => SUCCESS_MARKS.test(marks) && !ERROR_MARKS.test(marks)),
    errors: [
      ...saidIf((marks) => ERROR_MARKS.test(marks)),
      ...(matches(field, ':user-invalid') ? [`${labelOf(field)}: ${field.validationMessage}`] : []),
    ],
    red: isSmall ? said(every('*').filter((element) => childNodesOf(element)[0] instanceof Text && isRed(element))) : [],
  };
};
