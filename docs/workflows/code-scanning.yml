# Sends a review's findings to code scanning instead of posting comments.
name: Review to code scanning
on: pull_request

permissions: {}

jobs:
  review:
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      actions: read
      contents: read
      pull-requests: read
      security-events: write
    steps:
      - id: planwerk
        uses: your-org/planwerk@main
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          format: sarif
          post-inline: false
          max-cost: 10
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.planwerk.outputs.output-file }}
          # The findings' lines are those of the head, not of the merge commit.
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ github.event.pull_request.head.sha }}
