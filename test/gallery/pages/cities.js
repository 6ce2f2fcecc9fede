export const CITIES = ['Amsterdam', 'Berlin', 'Bern', 'Lisbon', 'Oslo', 'Paris', 'Rome', 'Vienna', 'Zagreb'];
