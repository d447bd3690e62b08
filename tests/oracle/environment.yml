# A real Spark for spark.py: micromamba create -n spark -f tests/oracle/environment.yml
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - openjdk=21
  - pyspark=4.1.2
