// Scripted lists and calendars. Kits agree on no markup for them, so they are known as what a click or a key brought up.

const OPTIONS = withRole('option menuitem menuitemradio menuitemcheckbox treeitem');

// Notes what is displayed before a widget is opened, so that its popup can be told from the rest of the page.
api.watchPopups = () => {
  const isThere = (element) => Element.prototype.checkVisibility.call(element) && element.offsetHeight !== 0;
  state.before = new WeakSet(everyMatch('*').values().take(20_000).filter((element) => !matches(element, 'td *, svg *, option') && isThere(element)));
};

const isFresh = (element) => !!state.before && !state.before.has(element) && !matches(element, 'td *, svg *, option, script, style');

// The outermost elements that have appeared, and the lists that say what they are.
function popupsOf(control) {
  const box = faceOf(control) ?? control;
  const isApart = (element) => !isInside(box, element) && (!isInside(element, box) || lineage(element).take(6).some((node) => node !== box && isInside(node, box) && (matches(node, LISTS) || (isFloating(node) && rectOf(node)[3] > rectOf(box)[3]))));
  const owned = ['aria-controls', 'aria-owns'].flatMap((name) => attribute(control, name).split(/\s+/)).map((id) => id && control.getRootNode().getElementById(id)).filter(Boolean);
  const fresh = everyMatch('*').values().take(40_000).filter((element) => isFresh(element) && hasSize(element)).toArray();
  const found = new Set([...owned, ...everyMatch(withRole('listbox')).filter((list) => lineage(list).some(isFloating)), ...fresh].filter((element) => isDrawn(element) && isApart(element)));
  return [...found].filter((element) => !lineage(parentOf(element)).some((outer) => found.has(outer)));
}

// A list that is only there for screen readers has no room to show its options, and a ruler for text is out of sight.
const isDrawn = (element) => hasSize(element) && rectOf(element)[0] > -1000 && !lineage(element).take(4).some((node) => rectOf(node)[3] <= 1 && getComputedStyle(node).overflow !== 'visible');

// The entries of the open list, each with the texts that it may be known by, and last its code.
function entriesOf(control) {
  const popups = popupsOf(control);
  const marked = popups.flatMap((popup) => [...(matches(popup, OPTIONS) ? [popup] : []), ...everyMatch(OPTIONS, [popup, ...[shadowOf(popup)].filter(Boolean)])]).filter(isDrawn);
  if (marked.length) return marked.map((option) => [option, [tidy(contentOf(option)), ...piecesOf(option, (node) => node !== option && matches(node, OPTIONS)), codeOf(option)]]);
  const layers = popups.filter((popup) => lineage(popup).some((node) => isFloating(node) && !isInside(control, node)));
  const pieces = (layers.length ? layers : popups).flatMap((popup) => eachPiece(popup).take(2000).toArray());
  return pieces.filter(([text, holder]) => text && isDrawn(holder)).map(([text, holder]) => {
    const row = lineage(holder).take(4).find((node) => matches(node, 'li, tr') && popups.some((popup) => isInside(node, popup)));
    return [holder, row && piecesOf(row)[0] === text ? [text, tidy(contentOf(row)), codeOf(holder)] : [text, codeOf(holder)]];
  });
}

// Gives the states of the entries that read as wanted, and the texts of all. Keeps the matches for `foundAt`.
api.findOptions = (control, wanted) => {
  const entries = entriesOf(control).filter(([entry]) => !nearest(entry, '[aria-disabled=true], :disabled'));
  const reads = reader(wanted);
  const tests = [(texts) => texts[0] === tidy(wanted), (texts) => reads(texts[0]), (texts) => texts.slice(0, -1).some(reads), (texts) => texts.at(-1) === wanted];
  const isBlank = (texts) => !hasWords(texts[0]);
  const hits = (wanted ? tests : [isBlank]).map((test) => entries.filter(([, texts]) => test(texts))).find((some) => some.length) ?? [];
  state.found = [...new Set(hits.map(([entry]) => lineage(entry).take(3).find((node) => attribute(node, 'data-value')) ?? entry))]
    .filter((entry, place, all) => !place || !codeOf(entry) || codeOf(entry) !== codeOf(all[0])).slice(0, 5);
  const isInView = (entry) => lineage(entry).filter(canScroll).every((list) => rectOf(entry)[1] >= rectOf(list)[1] && rectOf(entry)[1] + rectOf(entry)[3] <= rectOf(list)[1] + rectOf(list)[3]);
  return { states: state.found.map(stateOf), isInView: state.found.every(isInView), known: entries.slice(0, 300).map(([, texts]) => texts[0]), isOpen: entries.some(([entry]) => matches(entry, OPTIONS) || (entries.length > 1 && lineage(entry).some((node) => isFloating(node) && !isInside(control, node)))) };
};

api.scrollOptions = (control, fromTop) => {
  const around = (popup) => lineage(parentOf(popup)).take(3).filter((node) => !isInside(control, node));
  const lists = popupsOf(control).flatMap((popup) => [...around(popup), popup, ...within(popup, '*').values().take(500)]).filter(canScroll);
  return [...new Set(lists)].map((list) => scrollOn(list, fromTop)).some(Boolean);
};

// The small control in a widget's box that takes its value, or its first tag, away.
api.findRemover = (control) => {
  const marks = (node) => `${classesOf(node)} ${attribute(node, 'aria-label')} ${attribute(node, 'title')} ${attribute(node, 'data-testid')}`;
  const isCross = (node) => /clear|remove|close|delete|cancel/i.test(marks(node)) || /^([×✕✖x]|cancel|close|clear)$/.test(tidy(textOf(node)));
  const box = faceOf(control) ?? control;
  const inBox = (node) => rectOf(node)[0] >= rectOf(box)[0] && rectOf(node)[0] < rectOf(box)[0] + rectOf(box)[2];
  state.found = [...within(parentOf(box) ?? box, '*')].filter((node) => hasSize(node) && rectOf(node)[2] <= 48 && inBox(node) && isCross(node) && !nearest(node, LISTS)).slice(0, 1);
  return state.found.map(stateOf);
};

api.findOpener = (control) => {
  const isOwn = (button) => button !== control && hasSize(button) && !/\p{L}{2}\s/u.test(`${contentOf(button)} `.replace(/^\s*(event|\w+_\w+)\s*$/, '')) && fieldBeside(button) === control;
  const buttons = lineage(control).take(BOX_DEPTH).map((node) => [...within(node, `${PRESSABLE}, i, svg, img`)].filter(isOwn)).find((some) => some.length) ?? [];
  state.found = buttons.filter((button) => !buttons.includes(parentOf(button)) && !/clear|remove|close/i.test(`${classesOf(button)} ${labelOf(button)}`)).slice(-1);
  return state.found.map(stateOf);
};

const LANGUAGES = 'en de fr es it pt nl pl cs sv da nb fi hu ro tr ru uk el he ar id vi th'.split(' ');

// The month, from 1, that one of the texts names.
function monthIn(texts) {
  const numeric = texts.join(' ').match(/(\d\d?)\s*[月월]|\d{4}\s*[-/.]\s*(\d\d?)\b|\b(\d\d?)\s*[-/.]\s*\d{4}/);
  if (numeric) return Number(numeric.slice(1).find(Boolean));
  const words = texts.flatMap((text) => plain(text).split(/[^\p{L}\p{M}]+/u));
  for (const month of ['long', 'short']) {
    for (const language of [...Intl.DateTimeFormat.supportedLocalesOf(document.documentElement.lang.match(/^[a-z]{2}\b/i) ?? []), ...LANGUAGES]) {
      const format = new Intl.DateTimeFormat(language, { month });
      const names = Array.from({ length: 12 }, (_, index) => plain(format.format(new Date(2001, index, 15))).replace('.', ''));
      const word = words.find((one) => names.includes(one));
      if (word) return names.indexOf(word) + 1;
    }
  }
  return 0;
}

// The month that an open calendar shows. Keeps for `foundAt` the wanted day, then the buttons that may turn the page.
api.readCalendar = (control, day) => {
  for (const popup of popupsOf(control)) {
    const pieces = eachPiece(popup).take(400).toArray();
    const numbers = pieces.filter(([text]) => /^\d\d?$/.test(text));
    const start = numbers.findIndex((_, place) => numbers.length >= place + 28 && numbers.slice(place, place + 28).every(([text], index) => Number(text) === index + 1));
    if (start < 0) continue;
    const top = rectOf(numbers[start][1])[1];
    const isHeading = (element) => hasSize(element) && rectOf(element)[1] + rectOf(element)[3] <= top + 2;
    const chosen = [...within(popup, 'select, input')].filter(isHeading).map((field) => field.selectedOptions?.[0]?.label ?? field.value);
    const above = pieces.filter(([, holder]) => isHeading(holder));
    const [, yearHolder] = above.findLast(([text]) => /\b\d{4}/.test(text)) ?? [];
    const isOnItsLine = ([, holder]) => !yearHolder || Math.abs(rectOf(holder)[1] - rectOf(yearHolder)[1]) < 15;
    const heading = [...chosen, ...above.filter(isOnItsLine).map(([text]) => text)];
    const [year, month] = [Number(heading.join(' ').match(/\d{4}/)?.[0] ?? 0), monthIn(heading)];
    const isButton = (element) => matches(element, PRESSABLE) || (getComputedStyle(element).cursor === 'pointer' && getComputedStyle(parentOf(element)).cursor !== 'pointer');
    const isArrow = (element) => isHeading(element) && isButton(element) && rectOf(element)[2] <= 80 && !/\d/.test(textOf(element)) && !monthIn([textOf(element)]);
    const isNamed = (element) => /prev|next/i.test(`${classesOf(element)} ${labelOf(element)}`);
    const arrows = [...within(popup, '*')].filter(isArrow);
    const wanted = numbers[start + day - 1];
    state.found = [Number(wanted?.[0]) === day ? wanted[1] : numbers[start][1], ...(arrows.some(isNamed) ? arrows.filter(isNamed) : arrows).slice(0, 6)];
    if (year && month) return { year, month, states: state.found.map(stateOf) };
  }
  return null;
};
