"""The rules engine: house rules, cards, replay, settlement and the catalogue of findings. No I/O."""
