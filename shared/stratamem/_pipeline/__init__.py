"""The way in: `capture` stores turns, and the background `stages` make facts, scenes and the persona."""
