- id: spill-local
  disabled: true
- insert:
    - id: spill-native
      name: dsh-spill-native
      config:
        root: !!js dshHomePath('spill')
        cleanupPeriodDays: 30
