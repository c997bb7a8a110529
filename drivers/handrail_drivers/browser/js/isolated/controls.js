// What a control is, what it is called and what it shows. A widget kit draws one control as many elements, so a field
// here is its input together with the box that is drawn around it.

const TYPED = 'input:not([type=hidden i], [type=checkbox i], [type=radio i], [type=file i], [type=submit i], [type=button i], [type=reset i], [type=image i]), textarea, [contenteditable]:not([contenteditable=false i])';
const OPENERS = `${withRole('combobox')}, [aria-haspopup=listbox]`;
const FIELDS = `${TYPED}, select, ${OPENERS}, ${withRole('spinbutton')}`;
const FINDABLE = `${PRESSABLE}, input, ${FIELDS}`;
const TOGGLES = `input:is([type=checkbox i], [type=radio i]), ${withRole('checkbox radio switch')}`;
const LISTS = withRole('listbox menu tree');
const DIALOGS = `dialog, [aria-modal=true], ${withRole('dialog alertdialog')}`;
const MAX_LABEL = 200;
const BOX_DEPTH = 5;

// Pages set quotes and dashes as a printer would, and an icon font's glyph is no part of a name.
const untypeset = (text) => text.replace(/[‘’‚′]/g, "'").replace(/[“”„″]/g, '"').replace(/[–—]/g, '-');
const withoutGlyphs = (text) => tidy(String(text ?? '').replace(/\p{Co}/gu, ''));
const plain = (text) => untypeset(withoutGlyphs(text)).normalize('NFKC').toLowerCase().replace(/^[\s*]+|[\s:*]+$/g, '');
const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);
const hasName = (text) => !!plain(text);
const textOf = getter(Node, 'textContent');
const classesOf = (element) => attribute(element, 'class');
const within = (element, selector) => Element.prototype.querySelectorAll.call(element, selector);
const nearest = (element, selector) => lineage(element).find((node) => matches(node, selector));
const isInside = (element, outer) => lineage(element).some((node) => node === outer);
const isPage = (element) => matches(element, 'html, body, main');
const isFloating = (element) => /absolute|fixed/.test(getComputedStyle(element).position);

function hasSize(element) {
  const [, , width, height] = rectOf(element);
  return width > 1 && height > 1 && isShown(element);
}

function kindOf(element) {
  if (element instanceof HTMLSelectElement) return 'select';
  if (matches(element, TOGGLES)) return 'toggle';
  if (matches(element, 'input[type=file i]')) return 'file';
  if (entryOf(element) || matches(element, `input:is([type=range i], [type=color i]), ${withRole('spinbutton')}`)) return 'text';
  if (matches(element, OPENERS)) return 'choice';
  return matches(element, FINDABLE) ? 'press' : 'other';
}

const isField = (element) => /text|select|choice/.test(kindOf(element));

// Kits keep a second, unseen input for the form's value or for measuring text.
const isUnderstudy = (field) => attribute(field, 'aria-hidden') === 'true' || (field instanceof HTMLSelectElement && !hasSize(field));

// A wrapper with a field's role gives way to the input in it.
const isWrapper = (element) => kindOf(element) === 'choice' && fieldsIn(element).filter((inner) => kindOf(inner) === 'text').length === 1;

// The first few fields inside an element.
function fieldsIn(element, most = 2) {
  const isReal = (field) => isShown(field) && !isUnderstudy(field) && !isWrapper(field);
  const hosts = shadowOf(element) ? [...shadowOf(element).querySelectorAll(FIELDS)] : [];
  return [hosts, within(element, FIELDS)].values().flatMap((some) => some.values()).filter(isReal).take(most).toArray();
}

// The parts of a date or a code that is typed into several small boxes; otherwise nothing.
function segmentsOf(field) {
  const isSegment = (one) => kindOf(one) === 'text' && ((one.maxLength > 0 && one.maxLength <= 4) || (roleOf(one) === 'spinbutton' && !(one instanceof HTMLInputElement)));
  if (!isSegment(field)) return [];
  const group = lineage(parentOf(field)).take(4).map((node) => fieldsIn(node, 12)).find((some) => some.length > 1) ?? [];
  return group.every(isSegment) ? group : [];
}

function isOutlined(element) {
  const draws = (style) => style.boxShadow !== 'none' || (parseFloat(style.borderBottomWidth) > 0 && style.borderBottomColor !== 'rgba(0, 0, 0, 0)');
  const parts = ['::before', '::after'].map((part) => getComputedStyle(element, part)).filter((style) => style.content !== 'none');
  const frames = [...element.children ?? []].filter((child) => isFloating(child) && !matches(child, FIELDS) && rectOf(child)[2] >= rectOf(element)[2] - 2);
  return [getComputedStyle(element), ...parts, ...frames.flatMap((frame) => [frame, ...frame.children].slice(0, 4)).map((part) => getComputedStyle(part))].some(draws);
}

// The outline that a person sees as the field. It holds the chosen value, the tags and the arrow.
function boxOf(field) {
  if (field instanceof HTMLSelectElement) return field;
  const [parts, tallest] = [Math.max(1, segmentsOf(field).length), rectOf(field)[3] + 160];
  for (const node of lineage(field).take(BOX_DEPTH + 1)) {
    const isTooMuch = node !== field && (isPage(node) || matches(node, 'td, th, tr, form, fieldset') || rectOf(node)[3] > tallest || within(node, 'table, h1, h2, h3').length || fieldsIn(node, parts + 1).length > parts);
    if (isTooMuch) break;
    if (isOutlined(node) && hasSize(node) && !lineage(node).take(2).some(isForScreenReaders)) return node;
  }
  return hasSize(field) ? field : (lineage(field).take(3).find(hasSize) ?? field);
}

// What a person clicks. A styled checkbox or file field is hidden behind its label or its wrapper.
function faceOf(control) {
  if (isField(control)) return isShown(control) && !isUnderstudy(control) ? [boxOf(control)].find(hasSize) : undefined;
  return hasSize(control) ? control : standInsOf(control).find(hasSize);
}

function standInsOf(control) {
  if (!/toggle|file/.test(kindOf(control))) return [];
  const wrapper = parentOf(control);
  const isOwn = wrapper && kindOf(control) === 'toggle' && within(wrapper, FINDABLE).length === 1 && rectOf(wrapper)[3] <= 60;
  return [...control.labels ?? [], ...(isOwn ? [wrapper] : [])];
}

// The one field that an element is drawn with, as an arrow or a calendar button is.
function fieldBeside(element) {
  if (nearest(element, LISTS)) return undefined;
  for (const node of lineage(element).take(BOX_DEPTH + 1)) {
    if (isPage(node) || rectOf(node)[3] > 250) break;
    const [field, other] = fieldsIn(node);
    if (field) return !other || segmentsOf(field).length ? field : undefined;
  }
  return undefined;
}

function controlOf(element) {
  // A web component draws its button around the text that it is given, and a press on that text lands on the component.
  const inner = shadowOf(element) && !matches(element, FINDABLE) ? [...shadowOf(element).querySelectorAll(FINDABLE)].filter(hasSize) : [];
  if (inner.length === 1 && kindOf(inner[0]) === 'press' && rectOf(inner[0])[2] >= rectOf(element)[2] / 2) return inner[0];
  const closest = lineage(element).find((node) => matches(node, FINDABLE) || node.control instanceof Element);
  if (closest instanceof HTMLOptionElement) return closest.closest('select') ?? closest;
  if (closest instanceof HTMLLabelElement && closest.control && faceOf(closest.control)) return closest.control;
  if (closest && matches(closest, FINDABLE)) {
    if (isWrapper(closest)) return fieldsIn(closest)[0];
    return closest.isContentEditable ? lineage(closest).filter((node) => node.isContentEditable).toArray().at(-1) : closest;
  }
  const field = fieldBeside(element);
  if (field && isInside(element, boxOf(field))) return field;
  const toggle = lineage(element).take(3).map((node) => within(node, TOGGLES)[0]).find(Boolean);
  if (toggle && !hasSize(toggle) && standInsOf(toggle).some((face) => isInside(element, face))) return toggle;
  return lineage(element).take(3).find((node) => !holdsControls(node) && !isPage(node) && labelsOf(node).length) ?? element;
}

// The words of a label, without those of a link or a toolbar in it.
function ownWordsOf(node) {
  if (!(node instanceof Element) || !within(node, PRESSABLE).length) return contentOf(node, true, false);
  return childrenOf(node).filter((child) => !(child instanceof Element) || (isShown(child) && !matches(child, PRESSABLE))).map(ownWordsOf).join(' ');
}

// Many forms put the words beside a field and never tie the two together.
function wordsBeside(start, direction, read = ownWordsOf) {
  for (const node of lineage(start).take(BOX_DEPTH + 1)) {
    if (isPage(node) || matches(node, 'tr')) break;
    for (let other = node[direction]; other; other = other[direction]) {
      if (other instanceof Element && (!isShown(other) || matches(other, withRole('toolbar')))) continue;
      if (other instanceof Element && ((matches(other, FINDABLE) && hasSize(other)) || fieldsIn(other, 1).length)) return '';
      if (other instanceof Element && matches(other, 'h1, h2') && attribute(start, 'placeholder')) return '';
      const words = tidy(read(other));
      if (direction === 'nextSibling' && other instanceof Element && rectOf(other)[1] > rectOf(start)[1] + rectOf(start)[3]) return '';
      if (hasWords(words)) return words.length <= 80 ? words : '';
    }
  }
  return '';
}

// The elements that name a field: by aria-labelledby, as its label, or as the label of the input that it stands in for.
function labelElementsOf(field, box) {
  const root = Node.prototype.getRootNode.call(field);
  const referenced = attribute(field, 'aria-labelledby').split(/\s+/).map((id) => id && root.getElementById(id));
  const area = lineage(box).take(4).filter((node) => node === box || (!isPage(node) && fieldsIn(node).length === 1)).toArray().at(-1);
  const hidden = [...within(area, 'select, input, textarea')].filter((other) => other !== field && !matches(other, TOGGLES));
  const byWrapper = lineage(field).take(BOX_DEPTH).filter((node) => attribute(node, 'id')).flatMap((node) => root.querySelectorAll(`label[for="${CSS.escape(attribute(node, 'id'))}"]`).values());
  const labels = [field, ...hidden].flatMap((one) => [...one.labels ?? []]);
  // A label that wraps the whole widget also holds its value, and has the name in a part of its own.
  const own = (label) => (box !== field && isInside(box, label) ? within(label, '[class*=label i]')[0] : label);
  const isValue = (label) => isInside(field, label) || (isInside(label, box) && kindOf(field) === 'choice');
  return [...new Set([...referenced.filter((label) => label && !isValue(label)), ...[...labels, ...byWrapper].map(own).filter(Boolean)])];
}

// The names that a control goes by, the plainest first. A field is never named by its value.
function labelsOf(element) {
  const kind = kindOf(element);
  if (kind === 'other' && textOf(element).length > 4 * MAX_LABEL) return [];
  let names;
  if (isField(element)) {
    const box = boxOf(element);
    const labels = labelElementsOf(element, box).flatMap((label) => [ownWordsOf(label), contentOf(label, true)]).filter(hasWords);
    const inner = box === element ? [] : [...within(box, 'label, legend')].map((label) => contentOf(label, true));
    const caption = kind === 'choice' ? (piecesOf(element, (node) => node !== element && (matches(node, LISTS) || isFloating(node)))[0] ?? '') : '';
    names = [labels[0], attribute(element, 'aria-label'), ...labels.slice(1), ...inner, columnOf(element), wordsBeside(box, 'previousSibling'), attribute(element, 'title'), attribute(element, 'placeholder'), caption];
    if (!names.some(hasName)) names = [wordsBeside(box, 'previousSibling', (node) => contentOf(node, false, false))];
  } else if (/toggle|file/.test(kind)) {
    const face = faceOf(element) ?? element;
    names = [...namesOf(element), face === element ? '' : contentOf(face), kind === 'toggle' ? wordsBeside(face, 'nextSibling') : '', wordsBeside(face, 'previousSibling')];
  } else {
    names = namesOf(element);
  }
  const trimmed = names.filter(hasName).map((name) => withoutGlyphs(name).slice(0, MAX_LABEL).replace(/^[\s*]+(?=\S)|(?<=[^\s:*])[\s:*]+$/g, ''));
  return [...new Set(trimmed)];
}

const labelOf = (element) => labelsOf(element)[0] ?? '';
const idsOf = (element) => ['data-testid', 'name', 'id'].map((name) => attribute(element, name)).filter(Boolean);
const roleFor = (element) => (kindOf(element) === 'other' ? 'text' : roleOf(element));

// The texts that a widget shows in its box beside any typed one: the chosen option, or each tag.
function itemsOf(control) {
  const box = isField(control) ? boxOf(control) : control;
  if (!isShown(control) || (box === control && /text|select/.test(kindOf(control)))) return [];
  const labels = isField(control) ? labelElementsOf(control, box) : [];
  const isNoValue = (node) => node !== box && (labels.includes(node) || matches(node, `label, legend, ${LISTS}, i, svg, [aria-live]`) || entryOf(node)
    || (/placeholder/i.test(classesOf(node)) && plain(textOf(node)) === plain(placeholderOf(control, node))) || /icon|symbol/i.test(getComputedStyle(node).fontFamily));
  return piecesOf(box, isNoValue).filter(hasWords);
}

// Some kits show the chosen value in the element that showed the placeholder, and tell the two apart only by colour.
function placeholderOf(control, node) {
  const [red, green, blue, alpha = 1] = getComputedStyle(node).color.match(/[\d.]+/g).map(Number);
  const isFaint = alpha < 0.6 || [red, green, blue].every((level) => level > 110 && level < 215);
  return isFaint ? textOf(node) : attribute(control, 'placeholder');
}

// An editor keeps each line in a block of its own, and an empty one holds a <br>.
function editedText(element) {
  const blocks = [...element.children].filter((child) => !/^inline/.test(getComputedStyle(child).display));
  const isAllBlocks = blocks.length && childrenOf(element).every((node) => blocks.includes(node) || !textOf(node).trim());
  return isAllBlocks ? blocks.map(editedText).join('\n') : element.innerText.replace(/\n$/, '').replaceAll('\u00a0', ' ').replace(/[\u200b\ufeff]/g, '');
}

const typedValue = (field) => (typeof field.value === 'string' ? field.value : editedText(field));

// The value that an entry of a scripted list stands for, where its markup tells.
const codeOf = (entry) => (isField(entry) ? '' : lineage(entry).take(3).map((node) => attribute(node, 'data-value')).find(Boolean) ?? '');

const isAddress = (href) => /^https?:[^#]*(#[/!].+)?$/.test(href ?? ''); // and not only a peg for a script

const refs = new WeakMap();
const refOf = (element) => refs.get(element) ?? refs.set(element, Math.random().toString(36).slice(2, 10)).get(element);

function stateOf(control) {
  const kind = kindOf(control);
  const chosen = kind === 'select' ? [...control.selectedOptions] : [];
  const values = {
    select: () => chosen.map((option) => tidy(option.label)).join('\n'),
    file: () => [...control.files].map((file) => file.name).join('\n'),
    text: () => typedValue(control),
  };
  const names = labelsOf(control);
  return {
    ref: refOf(control),
    kind,
    role: roleFor(control),
    name: names[0] ?? '',
    names,
    id: control.type === 'radio' ? attribute(control, 'name') : idsOf(control)[0] ?? '',
    input: attribute(control, 'inputmode') === 'decimal' ? 'number' : control instanceof HTMLInputElement ? control.type : '',
    value: values[kind]?.() ?? '',
    segments: segmentsOf(control).map(typedValue),
    items: /toggle|file/.test(kind) || textOf(control).length > 4 * MAX_LABEL ? [] : itemsOf(control),
    code: kind === 'select' ? chosen.map((option) => option.value).join('\n') : kind === 'toggle' ? attribute(control, 'value') : codeOf(control),
    checked: control instanceof HTMLInputElement && !matches(control, '[role=switch][aria-checked]') ? control.checked : attribute(control, 'aria-checked') === 'true',
    enabled: !matches(control, ':disabled, [aria-disabled=true]'),
    is_editor: control.isContentEditable === true && roleOf(control) !== 'spinbutton',
    expanded: tagOf(control) === 'summary' ? !!parentOf(control).open : { true: true, false: false }[attribute(control, 'aria-expanded')] ?? null,
    readonly: control.readOnly === true,
    href: control instanceof HTMLAnchorElement && isAddress(control.href) ? control.href : '',
    has_default_button: control instanceof HTMLInputElement && [...control.form?.elements ?? []].some((other) => other.type === 'submit'),
    submits: matches(control, BUTTONS) && !!control.form && /submit|image/.test(control.type),
  };
}

api.readControl = (control) => (control.isConnected && isShown(faceOf(control) ?? control) ? stateOf(control) : null);
