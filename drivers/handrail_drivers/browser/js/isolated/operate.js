// Getting a found control ready for real input.

// A text may let the pointer through to the thing that it is written on.
const isNearAround = (element, control) => getComputedStyle(control).pointerEvents === 'none' && lineage(control).take(4).some((node) => node === element || (node !== control && parentOf(element) === node));

// Whether a press on this element operates the control, and not some other control inside or over it.
function reaches(element, control) {
  const hit = controlOf(element);
  if (hit === control && kindOf(control) !== 'other') return true;
  if (kindOf(control) === 'other' && isNearAround(element, control) && kindOf(hit) === 'other') return true;
  return isInside(element, faceOf(control) ?? control) && (hit === control || kindOf(hit) === 'other' || (kindOf(control) === 'other' && isInside(control, hit)));
}

// A field's own input comes first: the rest of its box may hold tags, each with a cross that removes it.
function pointOn(control) {
  const face = faceOf(control);
  const root = Node.prototype.getRootNode.call(face);
  const spots = face === control ? [0.5, 0.2, 0.8] : [0.5, 0.7, 0.1];
  for (const { x, y, width, height } of [...(face !== control && hasSize(control) ? [control] : []), face].flatMap((part) => [...part.getClientRects()].slice(0, 3))) {
    for (const [across, down] of [...spots.map((spot) => [spot, 0.5]), [0.5, 0.2], [0.5, 0.8]]) {
      const point = [x + width * across, y + height * down];
      const top = root.elementFromPoint(...point);
      if (top && (reaches(top, control) || (top === root.host && !face.firstElementChild))) return point;
    }
  }
  return null;
}

// What lies over a control: `dialog` with its name, or `popup`, or nothing.
api.coverOf = (control) => {
  const [x, y, width, height] = rectOf(faceOf(control) ?? control);
  const top = api.innermost(null, [x + width / 2, y + height / 2]);
  const dialogs = everyMatch(DIALOGS).filter((dialog) => hasSize(dialog) && !isInside(control, dialog));
  const dialog = dialogs.findLast((one) => matches(one, ':modal, [aria-modal=true]') || isInside(one, top));
  if (dialog) return { kind: 'dialog', name: dialogName(dialog) };
  const layer = lineage(top).find((node) => isFloating(node) && !isInside(control, node));
  return layer ? { kind: 'popup', name: (piecesOf(layer)[0] ?? '').slice(0, MAX_LABEL) } : null;
};

// The page can move between our look and the press. A press that lands elsewhere must then do nothing.
function voidIfMissed(control) {
  state.guard?.abort();
  const guard = (state.guard = new AbortController());
  let missed = null;
  const judge = (event) => {
    if (!event.isTrusted) return;
    const first = event.composedPath()[0];
    // From out here, a press inside a closed shadow root looks like one on its host.
    missed ??= !(isInside(first, faceOf(control) ?? control) || isNearAround(first, control) || controlOf(first) === control || (isInside(control, first) && !first.contains(control)));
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
  if (!nearest(control, LISTS)) state.current = new WeakRef(control);
  if (point && isGuarded) voidIfMissed(control);
  watchPassingLines();
  return point;
};

// A point in view where a click does nothing but close what is open. If the work is in a dialog, it is in that dialog.
api.blankPoint = () => {
  const current = state.current?.deref()?.isConnected ? state.current.deref() : document.body;
  const dialog = [nearest(current, DIALOGS), ...everyMatch(':modal, [aria-modal=true]').reverse()].find((one) => one && hasSize(one));
  const [left, top, width, height] = dialog ? rectOf(dialog) : [0, 0, document.documentElement.clientWidth, innerHeight];
  const isLive = (node) => !isPage(node) && !isInside(dialog ?? document.body, node) && (matches(node, `${FINDABLE}, label, iframe, canvas, [onclick], ${ROWS}, ${LISTS}`) || getComputedStyle(node).cursor === 'pointer');
  const isOverlay = (node) => isFloating(node) && getComputedStyle(node).zIndex > 10 && !isInside(current, node) && !isInside(dialog ?? current, node);
  for (const down of [0.5, 0.3, 0.7, 0.15, 0.9]) {
    for (const across of [0.96, 0.8, 0.6, 0.4, 0.04]) {
      const point = [left + width * across, top + height * down];
      if (!lineage(api.innermost(null, point)).some((node) => isLive(node) || isOverlay(node))) return point;
    }
  }
  return null;
};

api.disarm = () => state.guard?.abort();

// `caret` is `all`, `end` or nothing.
api.focusControl = (control, caret) => {
  if (!control.isConnected || (caret && control.readOnly)) return false;
  control.focus();
  state.current = new WeakRef(control);
  watchPassingLines();
  if (!isInside(api.innermost(Node.prototype.getRootNode.call(control)) ?? document.documentElement, control)) return false;
  if (caret && !entryOf(control)) return true;
  if (caret && control.select) control.select();
  else if (caret && typedValue(control) !== '') document.execCommand('selectAll');
  if (caret === 'end' && typedValue(control) !== '') getSelection().modify('move', 'forward', 'character');
  return true;
};

api.leaveField = () => {
  const element = api.innermost(null);
  if (isField(element)) element.blur();
};

// These take no typed text. Gives false for a field that does.
api.setPickedValue = (field, text) => {
  if (!(field instanceof HTMLInputElement) || !/^(date|time|month|week|color|range)/.test(field.type)) return false;
  field.value = text;
  announce(field);
  return true;
};

// The options of a select that read as wanted, or else the text that no single one has. An empty text is the blank one.
function choicesOf(select, wanted, byCode) {
  const options = [...select.options].filter((option) => !option.matches(':disabled'));
  const textOfOption = (option) => tidy(byCode ? option.value : option.label).normalize('NFC');
  const chosen = [];
  for (const text of wanted.map((text) => tidy(text).normalize('NFC'))) {
    const reads = reader(text);
    const tests = text
      ? [(option) => textOfOption(option) === text, (option) => reads(textOfOption(option)), (option) => reads(textOfOption(option).replace(/^[^\p{L}\p{N}]+/u, ''))]
      : [(option) => !option.value || !textOfOption(option), (option) => option === options[0] && (!hasWords(option.label) || /^[(<[-].*[)>\]-]$/.test(tidy(option.label)))];
    const hits = tests.map((test) => options.filter(test)).find((some) => some.length) ?? [];
    if (!text && select.multiple) continue;
    if (!text && !hits.length && !select.value) return { chosen: [...select.selectedOptions] }; // Its prompt is disabled.
    if (text ? new Set(hits.map((option) => option.value)).size !== 1 : !hits.length) return { text, count: hits.length, known: options.slice(0, 300).map(textOfOption) };
    chosen.push(hits[0]);
  }
  return { chosen };
}

api.findChoices = (select, wanted, byCode) => {
  const { chosen, ...miss } = choicesOf(select, wanted, byCode);
  const inOrder = [...select.options].filter((option) => chosen?.includes(option));
  return chosen ? { labels: inOrder.map((option) => tidy(option.label)), codes: inOrder.map((option) => option.value) } : miss;
};

api.chooseOptions = (select, wanted, byCode) => {
  const [{ chosen }, found] = [choicesOf(select, wanted, byCode), api.findChoices(select, wanted, byCode)];
  if (!chosen) return found;
  select.focus();
  if (chosen.length !== select.selectedOptions.length || chosen.some((option) => !option.selected)) {
    select.selectedIndex = -1;
    for (const option of chosen) option.selected = true;
    announce(select);
  }
  return found;
};
