"""The functions that `import pitwatch` offers."""
