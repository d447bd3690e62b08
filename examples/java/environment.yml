# The foreign function API needs Java 22 or later.
channels: [conda-forge, nodefaults]
dependencies:
  - openjdk=25
