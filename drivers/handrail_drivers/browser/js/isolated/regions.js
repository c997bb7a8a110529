// The surroundings of a control: the record that it belongs to, its column, and the section that it is in.

const ROWS = `tr, li, article, ${withRole('row listitem')}`;
const CELLS = `td, th, ${withRole('cell gridcell rowheader')}`;
const HEADERS = `th, thead td, ${withRole('columnheader')}`;
const TITLES = `legend, caption, summary, h1, h2, h3, h4, h5, h6, ${withRole('heading')}`;
const MAX_PIECES = 40;

const isForScreenReaders = (element) => isFloating(element) && rectOf(element)[2] <= 1 && getComputedStyle(element).overflow !== 'visible';
const isInline = (node) => node instanceof Text || (getComputedStyle(node).display === 'inline' && !matches(node, 'br'));

// Whether some inline siblings read as one text. A key that a search has highlighted is still part of its sentence.
function runsTogether(nodes) {
  const elements = nodes.filter((node) => node instanceof Element && hasWords(textOf(node)));
  if (nodes.some((node) => node instanceof Text && hasWords(node.data))) return true;
  const touches = (element, place) => place && Math.abs(rectOf(element)[0] - rectOf(elements[place - 1])[0] - rectOf(elements[place - 1])[2]) < 1;
  return elements.length > 1 && elements.some((element, place) => matches(element, 'mark, [class*=highlight i]') || touches(element, place));
}

// The separate texts in an element, each with the element that holds it: a cell's, a line's or a link's whole text.
function* eachPiece(element, isLeftOut) {
  if (matches(element, 'script, style, select, textarea') || !isShown(element) || isForScreenReaders(element) || isLeftOut?.(element)) return;
  let run = [];
  for (const node of [...childrenOf(element), null]) {
    if (node && !(node instanceof Text) && (!(node instanceof Element) || isLeftOut?.(node))) continue;
    if (node && isInline(node)) {
      run.push(node);
      continue;
    }
    if (runsTogether(run)) yield [tidy(run.map((part) => contentOf(part, false, false)).join('')), element];
    else for (const part of run) if (part instanceof Element) yield* eachPiece(part, isLeftOut);
    run = [];
    if (node) yield* eachPiece(node, isLeftOut);
  }
}

const placedPiecesOf = (element, isLeftOut) => eachPiece(element, isLeftOut).filter(([text]) => plain(text) && text.length <= 2 * MAX_LABEL).take(MAX_PIECES).toArray();
const piecesOf = (element, isLeftOut) => placedPiecesOf(element, isLeftOut).map(([text]) => text);

// A grid with pinned columns draws one row in several parts.
function partsOfRow(row) {
  const [index, grid] = [attribute(row, 'aria-rowindex'), nearest(row, withRole('grid treegrid table'))];
  return index && grid ? [...within(grid, `[aria-rowindex="${CSS.escape(index)}"]`)] : [row];
}

// The elements that make up the record around a control: a table's row, a list's item, or else a small block.
function recordOf(control) {
  const saysMore = (node) => piecesOf(node).length > (isInside(node, control) ? 1 : piecesOf(control).length);
  const menu = lineage(control).find((node) => matches(node, `ul, ol, ${LISTS}`) && isFloating(node)); // It is no part of the row that holds it.
  const row = lineage(control).filter((node) => !menu || isInside(node, menu)).filter((node) => matches(node, ROWS)).map(partsOfRow).find((parts) => parts.length > 1 || saysMore(parts[0]));
  if (row || menu) return row ?? [];
  let card = null;
  for (const node of lineage(parentOf(control)).take(6)) {
    const isMoreThanOne = isPage(node) || rectOf(node)[3] > 400 || within(node, 'h1').length || fieldsIn(node).some((field) => field !== control);
    if (isMoreThanOne) break;
    card = node;
    const isLikeIt = (other) => other && tagOf(other) === tagOf(node) && classesOf(other) === classesOf(node) && within(other, tagOf(control)).length;
    if ([node.previousElementSibling, node.nextElementSibling].some(isLikeIt) && saysMore(node)) break;
  }
  return card ? [card] : [];
}

// The heading above an element's cell. Grids often keep their headings in a table of their own, so this goes by position.
function columnOf(element) {
  const cell = nearest(element, CELLS);
  const row = cell && nearest(cell, ROWS);
  if (!row) return '';
  const [left, top, width] = rectOf(cell);
  const isAbove = (header) => {
    const [x, y, across] = rectOf(header);
    return x <= left + width / 2 && left + width / 2 < x + across && y !== top && !isInside(header, row) && !within(parentOf(header), 'td :is(input:not([type=checkbox i]), select, textarea)').length;
  };
  for (const node of lineage(parentOf(row)).take(10)) {
    const headers = within(node, HEADERS).values().take(100).filter((header) => nearest(header, `thead, ${withRole('columnheader')}`) || !parentOf(header).previousElementSibling).toArray();
    if (headers.length) return headers.filter(isAbove).map((header) => piecesOf(header).find(hasWords)).findLast(Boolean) ?? '';
  }
  return '';
}

const recordPieces = (control) => recordOf(control).flatMap((part) => placedPiecesOf(part));

// The words beside a control and the titles of the sections around it, the nearest first.
function sectionTitles(control) {
  const titles = [];
  for (const node of lineage(parentOf(control))) {
    if (isPage(node)) break;
    const title = within(node, TITLES).values().take(20).filter((one) => isShown(one) && one.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING).toArray().at(-1);
    titles.push(title ? tidy(contentOf(title)) : '', matches(node, FINDABLE) ? '' : tidy(attribute(node, 'aria-label')));
    if (title) break;
  }
  const dialog = nearest(control, DIALOGS);
  return [wordsBeside(control, 'previousSibling'), ...titles, dialog ? dialogName(dialog) : '', ...(window === top ? [] : [document.title, window.name])].filter(Boolean);
}

function dialogName(dialog) {
  const title = within(dialog, TITLES).values().find(isShown) ?? dialog.ariaLabelledByElements?.[0];
  return tidy(attribute(dialog, 'aria-label') || (title ? contentOf(title) : piecesOf(dialog)[0])).slice(0, MAX_LABEL);
}

// For each of some namesakes, the texts of the largest part of the page that holds it and none of the others.
function ownTexts(found) {
  const holders = new Map();
  for (const element of found) for (const node of lineage(element)) holders.set(node, (holders.get(node) ?? 0) + 1);
  return (element) => piecesOf(lineage(element).filter((node) => holders.get(node) === 1).toArray().at(-1) ?? element);
}
