"""Train with every figure sent to MLflow. It needs the `train` extra and `mlflow`.

python examples/lab/with_mlflow.py GAME FOLDER [SEED] [STEPS]

Stop it at any time. The same command carries on, in the same folder and the same MLflow run.
"""

import sys
from pathlib import Path

import mlflow
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import KVWriter

import cardclash


class MlflowWriter(KVWriter):
    def write(self, key_values, key_excluded, step=0):
        # MLflow refuses a name such as `score/search@300`.
        names = ("".join(c if c.isalnum() or c in "/-" else "_" for c in key) for key in key_values)
        mlflow.log_metrics(dict(zip(names, map(float, key_values.values()), strict=True)), step)

    def close(self):
        pass


class AddWriter(BaseCallback):
    def _on_training_start(self):
        self.logger.output_formats.append(MlflowWriter())

    def _on_step(self):
        return True


def main(game: str, folder: str, seed: str = "0", steps: str | None = None) -> None:
    mlflow.set_experiment(game)
    # Beside the folder, since a new run needs that to be empty.
    id_file = Path(folder).with_name(f"{Path(folder).name}.mlflow")
    id_file.parent.mkdir(parents=True, exist_ok=True)
    with mlflow.start_run(
        id_file.read_text() if id_file.exists() else None, run_name=folder
    ) as now:
        id_file.write_text(now.info.run_id)
        length = int(steps) if steps else None
        run = cardclash.train(game, folder, length, int(seed), resume=True, callback=AddWriter())
        mlflow.log_artifact(str(Path(folder) / "policy.safetensors"))
    print(f"{folder} has trained for {run.steps:,} steps.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Stopped and saved. The same command carries on.")
