import tinymce from 'tinymce';
import 'tinymce/icons/default';
import 'tinymce/models/dom';
import 'tinymce/skins/content/default/content.js';
import 'tinymce/skins/ui/oxide/content.js';
import 'tinymce/skins/ui/oxide/skin.js';
import 'tinymce/themes/silver';

const root = document.querySelector('#root');
root.innerHTML = '<textarea></textarea>';
root.firstChild.value = '<p>Dear <strong>Ada Lovelace</strong>,</p><p>The parcel leaves on Monday.</p>';
const [editor] = await tinymce.init({
  target: root.firstChild,
  license_key: 'gpl',
  iframe_aria_text: 'Letter',
  promotion: false,
  branding: false,
});
window.model = () => {
  const { body } = new DOMParser().parseFromString(
    editor.getContent().replace(/\n|(?<=<p>)&nbsp;(?=<\/p>)/g, ''),
    'text/html',
  );
  for (const lineBreak of body.querySelectorAll('br')) lineBreak.replaceWith('\n');
  const textsOf = (elements) => [...elements].map(({ textContent }) => textContent.replaceAll('\u00a0', ' '));
  return { text: textsOf(body.children).join('\n'), bold: textsOf(body.querySelectorAll('strong')) };
};
