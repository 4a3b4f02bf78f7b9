/** Vite's `build.license`: each bundle gets the licence texts of the packages in it. */
export const LICENSE_NOTICES = { fileName: 'THIRD-PARTY-LICENSES.md' };
