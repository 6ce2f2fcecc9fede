import L from 'leaflet';
import 'leaflet/dist/leaflet.css';

const root = document.getElementById('root');
root.style.cssText = 'width: 600px; height: 400px';
// At zoom 0 of this projection a unit is a pixel, and the middle of the map is 0,0.
const map = L.map(root, { crs: L.CRS.Simple, center: [0, 0], zoom: 0, maxZoom: 4 });
const icon = L.divIcon({ html: 'Depot', iconSize: [40, 20], className: 'depot' });
const marker = L.marker([100, -200], { icon, draggable: true, title: 'Depot' }).addTo(map).bindPopup('Open until six');
const clicks = [];
map.on('click', ({ latlng }) => clicks.push(latlng));

window.model = () => ({ center: map.getCenter(), zoom: map.getZoom(), marker: marker.getLatLng(), clicks });
