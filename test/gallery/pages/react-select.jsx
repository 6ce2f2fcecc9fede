import { useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import Select from 'react-select';
import AsyncSelect from 'react-select/async';
import { CITIES } from './cities.js';

const options = CITIES.map((city) => ({ value: city, label: city }));
const chosen = {};
const recorded = (name) => ({
  id: name.toLowerCase(),
  'aria-label': name,
  onChange(choice) {
    chosen[name.toLowerCase()] = Array.isArray(choice) ? choice.map(({ value }) => value) : choice?.value;
  },
});

function search(words, answer) {
  const found = options.filter(({ label }) => label.toLowerCase().startsWith(words.toLowerCase()));
  setTimeout(answer, 100, found);
}

function Trip() {
  useEffect(() => {
    window.model = () => chosen;
  }, []);
  return (
    <div style={{ display: 'grid', gap: 16, width: 320 }}>
      <Select {...recorded('From')} options={options} />
      <Select {...recorded('Stops')} options={options} isMulti />
      <AsyncSelect {...recorded('To')} loadOptions={search} />
      <Select {...recorded('Home')} options={options} isSearchable={false} />
    </div>
  );
}

createRoot(document.querySelector('#root')).render(<Trip />);
