# Reviews a pull request from a fork, once each time that a maintainer adds the label `planwerk`.
#
# `pull_request_target` runs with secrets, so this job must never run the fork's code: add no checkout, no build
# and no command but `review`. planwerk makes its own clone and only reads it.
name: Review a fork
on:
  pull_request_target:
    types: [labeled]

permissions: {}

jobs:
  review:
    if: github.event.label.name == 'planwerk'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    concurrency:
      group: planwerk-review-${{ github.event.pull_request.number }}
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: your-org/planwerk@main
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          max-cost: 5
