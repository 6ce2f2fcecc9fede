import Autocomplete from '@mui/material/Autocomplete';
import MenuItem from '@mui/material/MenuItem';
import TextField from '@mui/material/TextField';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import { DatePicker } from '@mui/x-date-pickers/DatePicker';
import { LocalizationProvider } from '@mui/x-date-pickers/LocalizationProvider';
import dayjs from 'dayjs';
import { useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import { CITIES } from './cities.js';

const chosen = {};
const choose = (change) => Object.assign(chosen, change);
const cityField = (label) => ({
  options: CITIES,
  onChange: (_event, value) => choose({ [label.toLowerCase()]: value }),
  renderInput: (params) => <TextField {...params} label={label} />,
});

function Trip() {
  useEffect(() => {
    window.model = () => chosen;
  }, []);
  return (
    <div style={{ display: 'grid', gap: 24, width: 360, padding: 16 }}>
      <Autocomplete {...cityField('From')} />
      <Autocomplete {...cityField('Stops')} multiple />
      <TextField select label="Home" defaultValue="" onChange={({ target }) => choose({ home: target.value })}>
        {CITIES.map((city) => (
          <MenuItem key={city} value={city}>
            {city}
          </MenuItem>
        ))}
      </TextField>
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker
          label="Departure"
          referenceDate={dayjs('2031-03-01')}
          onChange={(day) => choose({ departure: day?.format('YYYY-MM-DD') })}
        />
      </LocalizationProvider>
    </div>
  );
}

createRoot(document.querySelector('#root')).render(<Trip />);
