packages:
  - packages/*
confirmModulesPurge: false
updateNotifier: false
