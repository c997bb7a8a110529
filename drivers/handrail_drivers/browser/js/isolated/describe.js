// The role and the names of a control, and which controls an input would activate.

const BUTTONS = 'button, input:is([type=submit i], [type=button i], [type=reset i], [type=image i])';
// The bare [role] comes first, so that most elements are ruled out by one test.
const withRole = (roles) => `[role]:is(${roles.split(' ').map((role) => `[role~=${role} i]`)})`;
const ROLES = withRole('button link menuitem menuitemcheckbox menuitemradio option tab checkbox radio switch treeitem');
const PRESSABLE = `${BUTTONS}, a[href], area[href], summary, option, input:is([type=checkbox i], [type=radio i], [type=file i]), ${ROLES}`;
const CONTROLS = `${PRESSABLE}, label, input, select, textarea`;
const INPUT_ROLES = { checkbox: 'checkbox', radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', file: 'button', color: 'button' };
const TAG_ROLES = { a: 'link', area: 'link', summary: 'button', textarea: 'textbox', img: 'img', body: 'document', html: 'document' };
const NAME_LIMIT = 2000;

function entryOf(element) {
  if (element instanceof HTMLInputElement) return /^(checkbox|radio|range|file|color|submit|button|reset|image|hidden)$/.test(element.type) ? null : 'line';
  return element instanceof HTMLTextAreaElement || element.isContentEditable === true ? 'lines' : null;
}

function roleOf(element) {
  const given = attribute(element, 'role').trim().split(/\s+/)[0];
  if (given) return given;
  if (matches(element, BUTTONS)) return 'button';
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? 'textbox';
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  return entryOf(element) ? 'textbox' : (TAG_ROLES[tagOf(element)] ?? tagOf(element));
}

// The text inside an element: as it is seen or, with `spoken`, as a screen reader says it. Never a field's value.
function contentOf(node, spoken, isRoot = true) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || matches(node, 'script, style, select, textarea') || entryOf(node)) return '';
  if (!isRoot && (tagOf(node) === 'title' ? !spoken : !isShown(node))) return '';
  if (spoken && !isRoot) {
    if (attribute(node, 'aria-hidden') === 'true') return '';
    const label = attribute(node, 'aria-label') || attribute(node, 'alt');
    if (label) return ` ${label} `;
  }
  const generated = (part) => /^"(.*)"/.exec(getComputedStyle(node, part).content)?.[1] ?? '';
  let text = generated('::before');
  for (const child of childrenOf(node)) if (text.length < NAME_LIMIT) text += contentOf(child, spoken, false);
  text += generated('::after');
  return /^(inline|contents)$/.test(getComputedStyle(node).display) && tagOf(node) !== 'br' ? text : ` ${text} `;
}

// Every name that a person could hear or see, with the accessible name first.
function namesOf(element) {
  const root = Node.prototype.getRootNode.call(element);
  const referenced = attribute(element, 'aria-labelledby').split(/\s+/).map((id) => id && root.getElementById(id)).filter(Boolean);
  const labels = element.labels instanceof NodeList ? [...element.labels] : [];
  const isButton = element instanceof HTMLInputElement && matches(element, BUTTONS);
  const names = [
    referenced.map((label) => attribute(label, 'aria-label') || contentOf(label, true)).join(' '),
    attribute(element, 'aria-label'),
    labels.map((label) => contentOf(label, true)).join(' '),
    attribute(element, 'alt'),
    isButton ? element.value || { submit: 'Submit', reset: 'Reset' }[element.type] : '',
    element instanceof HTMLOptionElement ? element.label : '',
    ...(matches(element, 'body, html') ? [] : [contentOf(element, true), contentOf(element, false)]),
    attribute(element, 'title'),
    attribute(element, 'placeholder'),
    element instanceof HTMLButtonElement ? element.value : '',
  ];
  return names.map((name) => tidy(name).slice(0, NAME_LIMIT)).filter(Boolean);
}

const hintsOf = (element) => ['aria-label', 'title', 'alt'].map((name) => tidy(attribute(element, name)));
const holdsControls = (element) => !!Element.prototype.querySelector.call(element, CONTROLS);

// Any element may have a click listener, which no world but the page's can see. So where there is no real control,
// the nearest thing with words on it stands for one, and so does whatever shows a hand or has an onclick.
function scriptedNames(chain) {
  const names = [];
  for (const [place, element] of chain.entries()) {
    if (matches(element, 'body, html')) break;
    const showsHand = (node) => node && getComputedStyle(node).cursor === 'pointer';
    const isMarked = attribute(element, 'onclick') || (showsHand(element) && !showsHand(chain[place + 1]));
    const [, , width, height] = rectOf(element);
    const isSmall = height <= 80 && width <= 400;
    if (isMarked || ((isSmall || !names.length) && !holdsControls(element) && (isSmall || contentOf(element).length < 200))) {
      names.push(...namesOf(element));
    } else if (!place) {
      names.push(...hintsOf(element), ...childrenOf(element).filter((node) => node instanceof Text).map((node) => tidy(node.data)));
    }
    if (!isSmall && !showsHand(element) && names.length) break;
  }
  return names;
}

function clickedNames(element) {
  const chain = [...lineage(element)];
  const controls = chain.filter((node) => matches(node, CONTROLS));
  if (entryOf(element)) return [];
  if (!controls.length) return scriptedNames(chain);
  const onHover = matches(controls[0], 'button') && controls[0].textContent.length <= 60 ? [tidy(controls[0].textContent)] : []; // "Following" turns to "Unfollow"
  const inside = chain.slice(0, chain.indexOf(controls[0])).flatMap((node) => [...hintsOf(node), tidy(contentOf(node))]);
  return [...controls.flatMap((control) => {
    const labelled = control instanceof HTMLLabelElement ? control.control : null;
    if (labelled) return matches(labelled, PRESSABLE) ? [...namesOf(control), ...namesOf(labelled)] : [];
    return matches(control, `${PRESSABLE}, label`) ? [...namesOf(control), ...(control.getRootNode().host ? hintsOf(control.getRootNode().host) : [])] : [];
  }), ...(controls[0].control && !matches(controls[0].control, PRESSABLE) ? [] : inside), ...onHover];
}

// Scripts make Enter press the button beside a field that is in no form.
function neighbourNames(field) {
  const buttonsIn = (node) => [...node.querySelectorAll(`${BUTTONS}, [role=button]`)].filter((button) => !button.form && isShown(button));
  const buttons = [...lineage(field)].slice(1, 5).filter((node) => !matches(node, 'body, html, main')).values().map(buttonsIn).find((some) => some.length) ?? [];
  return buttons.length <= 2 ? buttons.flatMap(namesOf) : [];
}

function submitNames(field) {
  const form = field.form ?? [...lineage(field)].find((node) => node instanceof HTMLFormElement);
  if (!form) return neighbourNames(field);
  const buttons = [...Node.prototype.getRootNode.call(form).querySelectorAll(BUTTONS)];
  const button = buttons.find((candidate) => candidate.form === form && /^(submit|image)$/.test(candidate.type));
  // With no default button the form is sent all the same, and its script probably does what one of its buttons does.
  return button ? namesOf(button) : [...hintsOf(form), ...buttons.filter((other) => other.form === form).flatMap(namesOf)];
}

// Keys change a closed select or a group of radio buttons at once.
function steppedNames(element, { keys, text }) {
  const steps = keys.some((key) => /^(Arrow|Page|Home|End)/.test(key));
  if (element instanceof HTMLSelectElement) {
    const start = (text || keys.find((key) => key.length === 1) || '').trim().slice(0, 1).toLowerCase();
    const isNear = (option) => keys.some((key) => /^(Page|Home|End)/.test(key)) || Math.abs(option.index - element.selectedIndex) === 1;
    const options = [...element.options].filter((option) => !option.disabled);
    return options.filter((option) => (steps && isNear(option)) || (start && option.label.toLowerCase().startsWith(start))).map((option) => option.label);
  }
  if (!steps || element.type !== 'radio') return [];
  return [...element.getRootNode().querySelectorAll('input[type=radio i]')].filter((other) => other !== element && other.name === element.name).flatMap(namesOf);
}

function keyedNames(element, how) {
  const [enter, space, entry] = [how.keys.includes('Enter'), how.keys.includes(' '), entryOf(element)];
  const names = steppedNames(element, how);
  if (!enter && !space) return names;
  const active = element.ariaActiveDescendantElement; // the highlighted option of a scripted list or menu
  if (active instanceof Element && (enter || !entry)) names.push(...namesOf(active));
  const isInput = matches(element, 'input, select') && !matches(element, BUTTONS);
  if (enter && (isInput || (entry && how.shortcut))) names.push(...submitNames(element));
  if (!entry && !matches(element, 'body, html')) names.push(...clickedNames(element));
  return names;
}

// Controls that are hidden beside an element may be the kind that appears under the pointer.
function mayChangeOnHover(element) {
  if (matches(element, ':hover') || matches(element, CONTROLS)) return false;
  const row = [...lineage(element)].slice(0, 4).findLast((node) => rectOf(node)[3] <= 400 && !matches(node, 'body, html'));
  const isHidden = (control) => !isShown(control) || getComputedStyle(control).pointerEvents === 'none';
  return !!row && [...Element.prototype.querySelectorAll.call(row, PRESSABLE)].slice(0, 50).some((control) => tagOf(control) !== 'option' && isHidden(control));
}

api.describe = (element, how) => {
  const control = [...lineage(element)].find((node) => matches(node, CONTROLS)) ?? element;
  const isOpaque = matches(control, 'canvas, embed, object, iframe, frame') && !hintsOf(control).some(Boolean);
  if (isOpaque && (how.click || how.keys?.some((key) => key === 'Enter' || key === ' '))) return null;
  // A full field may pass the focus on, and a space then presses whatever has it.
  if (how.keys?.includes(' ') && control.maxLength > 0 && how.text.length > control.maxLength) return null;
  const activates = how.keys ? keyedNames(element, how) : how.click ? clickedNames(element) : [];
  const name = matches(control, CONTROLS) || !holdsControls(control) ? namesOf(control)[0] : hintsOf(control).find(Boolean);
  return {
    role: roleOf(control),
    name: name ?? '',
    rect: rectOf(control),
    origin,
    entry: entryOf(control),
    needsHover: !!how.click && !how.hovered && mayChangeOnHover(element),
    identity: identify(element),
    activates: [...new Set(activates.filter(Boolean))],
  };
};

// The same in one call, for the elements that can hold neither a frame nor a shadow root.
api.describeLeaf = (_, point, how) => {
  const element = api.innermost(null, point);
  return matches(element, 'button, input, select, textarea, a, label, td, li, img, svg *') ? api.describe(element, how) : null;
};

api.accessKeyNames = (_, keys) => everyMatch('[accesskey]')
  .filter((element) => keys.some((key) => attribute(element, 'accesskey').toLowerCase().split(/\s+/).includes(key.toLowerCase())))
  .flatMap(clickedNames);
