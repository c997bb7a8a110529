// Native popups: reading one, drawing a select's list again, and setting the value that a person would have picked.

function announce(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

api.readPopup = (control) => {
  if (!matches(control, 'select:open, input:open')) return null;
  if (control instanceof HTMLInputElement) return /^(date|time|month|week|color)/.test(control.type) ? { type: control.type } : null;
  if (getComputedStyle(control, '::picker(select)').appearance === 'base-select') return null; // It is part of the page.
  const style = getComputedStyle(control);
  const font = `${style.fontStyle} ${style.fontWeight} ${Math.max(12, parseFloat(style.fontSize))}px ${style.fontFamily}`;
  const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { font });
  const options = [...control.querySelectorAll('option, optgroup')]
    .filter((row) => [row, row.parentElement].every((element) => getComputedStyle(element).display !== 'none') && !row.hidden)
    .map((row) => {
      const { color, backgroundColor } = getComputedStyle(row);
      const isHeading = row instanceof HTMLOptGroupElement;
      const isPlain = backgroundColor === 'rgba(0, 0, 0, 0)';
      return {
        label: tidy(row.label),
        index: isHeading || row.matches(':disabled') ? -1 : row.index,
        isHeading,
        indent: row.parentElement instanceof HTMLOptGroupElement,
        color: isPlain && color === style.color ? '#000' : color,
        background: isPlain ? '' : backgroundColor,
      };
    });
  const { fontBoundingBoxAscent, fontBoundingBoxDescent } = ruler.measureText('x');
  return {
    type: 'select',
    name: namesOf(control)[0] ?? '',
    origin,
    rect: rectOf(control),
    selected: control.selectedIndex,
    options,
    font,
    rowHeight: Math.max(24, Math.ceil(fontBoundingBoxAscent + fontBoundingBoxDescent) + 4),
    textWidth: options.reduce((widest, row) => Math.max(widest, ruler.measureText(row.label).width + 16 * row.indent), 0),
  };
};

// Styles are set through the object model, which a content security policy leaves open.
function styled(parent, css, tag = 'div') {
  const element = parent.appendChild(document.createElementNS('http://www.w3.org/1999/xhtml', tag));
  element.style.cssText = css.replaceAll(';', ' !important;');
  return element;
}

api.drawList = (_, list) => {
  state.list?.remove();
  state.list = null;
  if (!list) return;
  const { rows, left, top, width, rowHeight, font, first, total, current } = list;
  // In the top layer it is over a modal dialog too, and in a closed root the page's styles miss it.
  const host = (state.list = styled(document.documentElement, 'all: initial; position: fixed;', 'handrail-list'));
  const root = host.attachShadow({ mode: 'closed' });
  state.closedRoots.set(host, root);
  const zoom = 1 / (host.currentCSSZoom ?? 1);
  const box = styled(root, `all: initial; position: fixed; zoom: ${zoom}; left: ${left}px; top: ${top}px; width: ${width - 2}px;
    border: 1px solid #767676; background: #fff; box-shadow: 0 2px 6px #0004; pointer-events: none;`);
  for (const [place, row] of rows.entries()) {
    const isCurrent = place === current;
    const color = isCurrent ? '#fff' : row.index < 0 && !row.isHeading ? '#999' : row.color;
    const line = styled(box, `height: ${rowHeight}px; padding-left: ${row.indent ? 22 : 6}px; white-space: pre; overflow: hidden;
      color: ${color}; background: ${isCurrent ? '#1967d2' : row.background || '#fff'};`);
    Object.assign(line.style, { font, lineHeight: `${rowHeight}px` }, row.isHeading && { fontWeight: 'bold' });
    line.textContent = row.label;
  }
  if (total > rows.length) {
    styled(box, `position: absolute; right: 2px; width: 6px; min-height: 8px; border-radius: 3px; background: #888;
      top: ${(100 * first) / total}%; height: ${(100 * rows.length) / total}%;`);
  }
  box.popover = 'manual';
  box.showPopover();
};

api.chooseOption = (select, index, label) => {
  const isIt = (option) => option && tidy(option.label) === label && !option.matches(':disabled');
  const option = isIt(select.options[index]) ? select.options[index] : [...select.options].find(isIt);
  if (!option || !select.isConnected) return false;
  if (!option.selected) {
    option.selected = true;
    announce(select);
  }
  return true;
};

api.hasParts = (field) => matches(field, 'input:is([type=date i], [type=datetime-local i])');
api.hasFocus = (field) => matches(field, ':focus-within');

api.setWholeValue = (field, text) => {
  if (!(field instanceof HTMLInputElement) || !/^(date|time|month|week|color)/.test(field.type) || field.readOnly) return false;
  const trial = Object.assign(document.createElement('input'), { type: field.type, value: text });
  if (!trial.value || (field.type === 'color') !== text.startsWith('#')) return false;
  field.value = trial.value;
  announce(field);
  return true;
};
