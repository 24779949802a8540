# A pull request gets a preview of each stack as a comment. After the merge, each stack's plan is
# made again, waits for whoever approves that environment, and is then carried out as it was shown.
# The runners have hearth installed, and can reach the database.
name: hearth
on:
  pull_request:
  push: {branches: [main]}
env:
  HEARTH_DB: ${{ secrets.HEARTH_DB }}
  HEARTH_KEY: ${{ secrets.HEARTH_KEY }}
  HEARTH_KEY_FILE: .hearth-key

jobs:
  review:
    runs-on: self-hosted
    permissions: {contents: read, pull-requests: write}
    strategy:
      fail-fast: false
      matrix: {stack: [network, staging, production]}
    env:
      STACK: ${{ matrix.stack }}
      DATABASE_PASSWORD: ${{ secrets[format('PASSWORD_{0}', matrix.stack)] }}
    steps:
      - uses: actions/checkout@v4
      - run: (umask 077; printf %s "$HEARTH_KEY" >"$HEARTH_KEY_FILE")
      - run: hearth preview "$STACK" --out plan -f markdown >preview.md
      - run: cat preview.md >>"$GITHUB_STEP_SUMMARY"
      - if: github.event_name == 'pull_request'
        env: {GH_TOKEN: "${{ github.token }}", NUMBER: "${{ github.event.number }}"}
        run: gh pr comment "$NUMBER" --body-file preview.md
      - uses: actions/upload-artifact@v4 # the key has encrypted the plan
        with: {name: "plan-${{ matrix.stack }}", path: plan}

  apply:
    if: github.event_name == 'push' && !cancelled()
    needs: review
    runs-on: self-hosted
    environment: ${{ matrix.stack }}
    strategy:
      max-parallel: 1
      matrix: {stack: [network, staging, production]}
    env:
      STACK: ${{ matrix.stack }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: "plan-${{ matrix.stack }}"}
      - run: (umask 077; printf %s "$HEARTH_KEY" >"$HEARTH_KEY_FILE")
      - run: hearth deploy "$STACK" --plan plan
