name: Set up
description: Installs Node, the dependencies and Electron, and builds dist/.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v7
      with:
        node-version: 26
        check-latest: true
        package-manager-cache: false
    - run: npm ci --no-audit --no-fund
      shell: bash
    - run: npx install-electron
      shell: bash
    - name: Enable the setuid sandbox, because AppArmor denies user namespaces
      if: runner.os == 'Linux'
      run: |
        sudo chown root node_modules/electron/dist/chrome-sandbox
        sudo chmod 4755 node_modules/electron/dist/chrome-sandbox
      shell: bash
