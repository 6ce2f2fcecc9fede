/** In a profile: copies of files on their way between the hub and a page. */
export const STAGING_FOLDER = 'wheelhouse-staging';

/** In that folder: copies of stored files, which are of use only to the pages that are open. */
export const UPLOADS_FOLDER = 'uploads';
