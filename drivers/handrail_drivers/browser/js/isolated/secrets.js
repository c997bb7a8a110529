// Entering a secret, finding where one shows, and keeping it from being carried elsewhere.

const patternOf = (values) => new RegExp(values.map((value) => value.trim().replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/\s+/g, '\\s+')).join('|'), 'gi');
const hasSecret = (text, pattern) => String(text).search(pattern) >= 0;
const isSecretField = (field, pattern) => field.value !== '' && (state.secretFields.has(field) || hasSecret(field.value, pattern));

// A secret with a character added or removed in the middle would no longer be recognised where the page repeats it.
function keepWhole(event) {
  const field = event.currentTarget;
  if (!state.secretFields.has(field)) return;
  const isAll = field.selectionStart === 0 && field.selectionEnd === field.value.length;
  if (event.inputType.startsWith('history')) event.preventDefault();
  else if (event.inputType.startsWith('delete')) field.select();
  else if (isAll && event.inputType === 'insertText') state.secretFields.delete(field);
  else if (!isAll && field.selectionStart !== null) field.setSelectionRange(field.value.length, field.value.length);
}

api.enterSecret = (field, value, origins, isSequel) => {
  if (!origins.includes(origin)) return { refused: 'origin', origin };
  const isLine = field instanceof HTMLInputElement && /^(text|password|email|tel|url|search|number)$/.test(field.type);
  if (!isLine || field.readOnly || field.disabled || field.getRootNode().activeElement !== field) return { refused: 'field' };
  const characters = [...value];
  const isBox = field.maxLength === 1;
  if (isBox ? isSequel && state.lastBox === field : field.maxLength >= 0 && field.maxLength < value.length) return { refused: 'room' };
  state.lastBox = field;
  api.revealRoot(field);
  state.secretFields.add(field);
  field.addEventListener('beforeinput', keepWhole);
  // The command types at the selection, which a script can put somewhere other than the focused field.
  const [start, end] = [field.selectionStart, field.selectionEnd];
  if (start === null || (start === 0 && end === field.value.length)) field.select();
  else field.setSelectionRange(field.value.length, field.value.length);
  if (!document.execCommand('insertText', false, isBox ? characters[0] : value)) return { refused: 'field' };
  return { rest: isBox ? characters.slice(1).join('') : '' };
};

// The ranges of text that spell a secret, across elements too.
function secretRanges(root, pattern) {
  const top = root === document ? document.documentElement : root;
  if (!top || !hasSecret(top.textContent, pattern)) return [];
  const walker = document.createTreeWalker(top, NodeFilter.SHOW_TEXT);
  const pieces = [];
  let text = '';
  while (walker.nextNode()) {
    pieces.push({ node: walker.currentNode, start: text.length });
    text += walker.currentNode.data;
  }
  return [...text.matchAll(pattern)].map(({ index, 0: found }) => {
    const first = pieces.findLast((piece) => piece.start <= index);
    const last = pieces.findLast((piece) => piece.start < index + found.length);
    const range = new Range();
    range.setStart(first.node, index - first.start);
    range.setEnd(last.node, index + found.length - last.start);
    return range;
  });
}

api.secretRects = (_, values) => {
  const pattern = patternOf(values);
  const rects = [];
  for (const field of state.secretFields) if (!field.isConnected || !field.value) state.secretFields.delete(field);
  for (const root of allRoots()) {
    for (const range of secretRanges(root, pattern)) rects.push(...[...range.getClientRects()].map(asList));
    for (const element of root.querySelectorAll('input, textarea, select, img[alt]')) {
      const shown = [element.placeholder, element.alt, ...[...(element.options ?? [])].map((option) => option.label)];
      const showsValue = /^(input|textarea)$/.test(element.localName) && !/^(password|checkbox|radio)$/.test(element.type);
      const holdsOne = showsValue && isSecretField(element, pattern);
      if (holdsOne) state.secretFields.add(element); // so that it stays masked when a character is removed
      if (holdsOne || hasSecret(shown.join('\n'), pattern)) rects.push(rectOf(element));
    }
  }
  return rects.filter(([, , width, height]) => width && height).map(([x, y, width, height]) => [x - 1, y - 1, width + 2, height + 2]);
};

// Blocks the pasting and dropping of secrets from now on, and says whether the selection holds a part of one.
api.guardTransfers = (_, values, isMiddleClick) => {
  const pattern = patternOf(values);
  if (!state.transfers) {
    for (const type of ['paste', 'drop']) {
      addEventListener(type, (event) => {
        const data = event.clipboardData ?? event.dataTransfer;
        // A middle click pastes whatever was selected last, which may be only a part of a secret.
        if (!state.transfers.isMiddleClick && !data.types.some((kind) => hasSecret(data.getData(kind), state.transfers.pattern))) return;
        event.preventDefault();
        event.stopImmediatePropagation();
      }, true);
    }
  }
  state.transfers = { pattern, isMiddleClick };
  return allRoots().some((root) => {
    const field = root.activeElement;
    if (field?.matches('input, textarea')) {
      return isSecretField(field, pattern) && (field.selectionStart === null || field.selectionStart !== field.selectionEnd);
    }
    const selection = root.getSelection?.() ?? getSelection();
    if (!selection?.rangeCount || selection.type !== 'Range') return false;
    const chosen = selection.getRangeAt(0);
    const overlaps = (range) => chosen.compareBoundaryPoints(Range.START_TO_END, range) > 0 && chosen.compareBoundaryPoints(Range.END_TO_START, range) < 0;
    const isComparable = chosen.commonAncestorContainer.getRootNode() === root;
    return hasSecret(selection, pattern) || (isComparable && (secretRanges(root, pattern).some(overlaps)
      || [...root.querySelectorAll('input, textarea')].some((other) => chosen.intersectsNode(other) && isSecretField(other, pattern))));
  });
};
