# Copy to .github/workflows/gates.yml. It needs no GPU and no secrets.
name: Accuracy gates
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gates:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.1-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install -y git
      - uses: actions/checkout@v4
        with:
          submodules: true # this example keeps mathaudit in third_party/
      - name: Check
        run: third_party/mathaudit/scripts/run check mathaudit.ini --output gates.json
      - name: Report
        if: ${{ !cancelled() && hashFiles('gates.json') != '' }}
        run: |
          mathaudit=third_party/mathaudit/build/mathaudit
          "$mathaudit" report gates.json --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
          "$mathaudit" report gates.json --output gates.xml
          "$mathaudit" report gates.json --output gates.sarif
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gates
          path: gates.*
