"""Two steps of the TRL trainer that reads one config of a training release. It shows that the format fits, no more."""

import math
import sys

import trl
from datasets import load_dataset

import tripforge

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

release, config, output_dir = sys.argv[1:]
rows = load_dataset(release, config, split="train", cache_dir=output_dir)
rows = rows.filter(lambda row: row["lang"] == "en").select(range(2))
settings = {"output_dir": output_dir, "max_steps": 2, "use_cpu": True, "bf16": False, "report_to": "none"}
settings |= {"save_strategy": "no", "logging_steps": 1, "per_device_train_batch_size": 1}
if config == "pairs":
    trainer = trl.DPOTrainer(MODEL, args=trl.DPOConfig(max_length=1800, **settings), train_dataset=rows)
elif config == "prompts":
    settings |= {"per_device_train_batch_size": 2, "num_generations": 2, "max_completion_length": 8}
    reward = tripforge.Reward(sandbox="demo")
    trainer = trl.GRPOTrainer(MODEL, reward_funcs=reward, args=trl.GRPOConfig(**settings), train_dataset=rows)
else:
    trainer = trl.SFTTrainer(MODEL, args=trl.SFTConfig(max_length=256, **settings), train_dataset=rows)
result = trainer.train()
assert result.global_step == 2 and math.isfinite(result.training_loss)
