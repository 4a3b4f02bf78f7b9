/** The part of electron-builder.yml that depends on the build machine, which is also the target system. */
import type { Configuration } from 'electron-builder';

const { platform, env } = process;

export default {
  // A deb installs to /opt/<productName>, and Chromium's setuid sandbox fails on a path with a space.
  productName: platform === 'linux' ? 'dsh-vacuum' : 'DSH Vacuum',
  // Only Windows loads koffi.
  files: platform === 'win32' ? [] : ['!node_modules/{koffi,@koromix}{,/**}'],
  // Without an identity electron-builder signs nothing, and Gatekeeper may call the app damaged. `-` is ad hoc.
  mac: env.CSC_LINK || env.CSC_NAME ? {} : { identity: '-' },
} satisfies Configuration;
