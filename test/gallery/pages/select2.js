import $ from 'jquery';
import install from 'select2';
import 'select2/dist/css/select2.css';
import { CITIES } from './cities.js';

install(window, $);
const options = CITIES.map((city) => `<option>${city}</option>`).join('');
$('#root').html(`<p><label for=from>From</label> <select id=from>${options}</select>
  <p><label for=stops>Stops</label> <select id=stops multiple>${options}</select>
  <p><label for=to>To</label> <select id=to></select>`);
$('#from, #stops').select2({ width: 240 });

function search({ data: { term } }, answer) {
  const found = CITIES.filter((city) => city.toLowerCase().startsWith(term.toLowerCase()));
  setTimeout(answer, 100, { results: found.map((city) => ({ id: city, text: city })) });
}
$('#to').select2({
  width: 240,
  placeholder: 'Anywhere',
  minimumInputLength: 2,
  ajax: { delay: 100, transport: search },
});
window.model = () => ({ from: $('#from').val(), stops: $('#stops').val(), to: $('#to').val() });
