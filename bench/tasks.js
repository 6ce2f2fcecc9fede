import { FORM_FIELDS, INVOICE_PAGES, INVOICES_PER_PAGE } from './site/pages.js';
import { ACCOUNT } from './site/site.js';

const button = (name) => ({ role: 'button', name });
const link = (name, beside) => ({ role: 'link', name, beside });
const textbox = (name, value, words) => ({ role: 'textbox', name, value, words });
/** Node-RED draws icons with a font, and some contenders keep such a character before a name. */
const afterIcon = (target) => ({ ...target, name: `[^"\\w]*${target.name}`, words: target.name });
const given = (target) => ({ ...target, given: true });
const readCode = (driver, words) => driver.read(words, new RegExp(`${words} (\\d{6})`));

function amountsOn(page, text) {
  const rows = new Map(
    [...text.matchAll(new RegExp(`INV-(${page}\\d+)[^$]*\\$(\\d+)`, 'g'))].map(([, id, amount]) => [id, amount]),
  );
  return rows.size === INVOICES_PER_PAGE && [...rows.values()].map(Number);
}

/** Node-RED's own timer for opening or closing its edit panel. */
const SLIDE_MS = 300;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Each drives one task, and says whether the site's own record of the run agrees that it was done. */
export const TASKS = {
  async shop(driver, site, run) {
    driver.open(site.url('/shop'));
    await driver.fill([textbox('Email', ACCOUNT.email), textbox('Password', ACCOUNT.password)]);
    await driver.click(button('Sign in'), { loads: true });
    await driver.fill([textbox('Filter', 'Rudder 1137')]);
    await driver.click(given(button('Add Rudder 1137')));
    await driver.click(button('Review basket'), { fetches: true });
    await driver.click(button('Confirm order'));
    return (await readCode(driver, 'Order code')) === run.code && run.signedIn && run.ordered === '137';
  },

  async form(driver, site, run) {
    driver.open(site.url('/form'));
    await driver.fill(FORM_FIELDS);
    await driver.click(button('Send application'), { loads: true });
    const code = await readCode(driver, 'Application number');
    return code === run.code && FORM_FIELDS.every(({ name, value }) => run.form[name] === value);
  },

  async app(driver, site, run) {
    const answers = { 7: 'A new one is on its way.', 33: 'Found at the depot.' };
    driver.open(site.url('/app'));
    for (const [id, message] of Object.entries(answers)) {
      await driver.click(given(link(`Ticket ${500 + Number(id)}`)), { redraws: true });
      await driver.click(button('Reply'));
      await driver.fill([textbox('Message', message)]);
      await driver.click(button('Send and close'));
      if ((await readCode(driver, `receipt ${id}`)) !== run.code) return false;
      if (id === '7') await driver.click(link('All tickets'), { redraws: true });
    }
    return JSON.stringify(run.replies) === JSON.stringify(answers);
  },

  async table(driver, site, run) {
    driver.open(site.url('/invoices'));
    let total = 0;
    for (let page = 1; page <= INVOICE_PAGES; page++) {
      total += sum(await driver.readAll(`Invoices, page ${page}`, (text) => amountsOn(page, text)));
      if (page < INVOICE_PAGES) await driver.click(link('Next page'), { loads: true });
    }
    await driver.fill([textbox('Grand total', String(total))]);
    await driver.click(button('File report'), { loads: true });
    return (await readCode(driver, 'Report number')) === run.code && run.total === sum(run.amounts);
  },

  async wiki(driver, site, run) {
    const words = 'The pilot boards at the outer buoy.';
    const { page, file } = site.prepareWiki();
    driver.open(site.url(`/doku.php?id=${page}`));
    await driver.fill([textbox('Username', ACCOUNT.user), textbox('Password', ACCOUNT.password)]);
    await driver.click(button('Log In'), { loads: true });
    await driver.click(link('Create this page', 'does not exist yet'), { loads: true });
    await driver.fill([textbox('', words, 'Edit summary')]);
    await driver.click(button('Save'), { loads: true });
    await driver.see(link('Edit this page', 'Last modified'));
    await driver.click(link('Media Manager'), { loads: true });
    await driver.click(link('Upload'), { fetches: true });
    await driver.upload({ ...button('Choose File'), beside: 'Select files' }, file);
    await driver.click(button('Upload'), { fetches: true });
    await driver.see(given(link(file.name)));
    await driver.fill([textbox('(?:Search|\\[F\\])', 'zeppelinmast', 'Search')]);
    await driver.click(button('Search'), { loads: true });
    await driver.click(given(link('tides')), { loads: true });
    const code = await readCode(driver, 'gate code');
    await driver.click(given(link(file.name)));
    await driver.click(link('Log Out'), { loads: true });
    await driver.see(button('Log In'));
    const wrote = site.wikiFile(`pages/${page}.txt`)?.toString() === words;
    return code === run.code && wrote && site.wikiFile(`media/${file.name}`)?.equals(file.bytes) && run.downloaded;
  },

  async flows(driver, { nodeRed }, run) {
    const fields = [textbox('URL', '/arrivals'), textbox('Name', 'Pilot desk')].map(afterIcon);
    // The editor's own link to a node. The query makes it a new page although the last run ended here.
    driver.open(nodeRed.url(`/?visit=${Date.now()}#node/entry/edit`));
    await driver.see({ ...fields[0], slow: true });
    await driver.slides(SLIDE_MS);
    await driver.fill(fields);
    await driver.click(button('Done'), { redraws: true });
    await driver.slides(SLIDE_MS);
    await driver.click(given(link('Tides')), { redraws: true });
    const code = await readCode(driver, 'gate code');
    await driver.click(afterIcon(link('Deploy')), { fetches: true });
    await driver.notice('Successfully', 'Successfully deployed');
    const { url, name } = await nodeRed.entry();
    return code === run.code && url === fields[0].value && name === fields[1].value;
  },
};
