# Reviews each push to a pull request from this repository. For forks, add review-forks.yml.
name: Review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions: {}

concurrency:
  group: planwerk-review-${{ github.event.pull_request.number }}

jobs:
  review:
    # Runs for forks and for Dependabot get no secrets.
    if: >-
      !github.event.pull_request.draft
      && github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      pull-requests: write
      # `read` is enough to review and post. GitHub asks for `write` to resolve the thread of a fixed finding.
      contents: write
    steps:
      - uses: your-org/planwerk@main
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          fail-on: critical
          max-cost: 10
