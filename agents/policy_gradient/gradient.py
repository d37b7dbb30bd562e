"""The gradient of a policy's loss and its critic's, over some of a rollout's steps."""

from typing import Any

from gymzoo.agents.networks.losses import squared_loss
from gymzoo.jit.fields import Ints2D
from gymzoo.jit.functions import compiled, not_inlined


@not_inlined
@compiled
def find_gradient(agent: Any, rows: Ints2D, scale: float, entropy: float) -> float:
    """Of `scale` times the sum of the steps' losses, which it returns, less the entropy bonus.

    The agent has a `model`, a `distribution` and a `buffer`. It says how the critic's outputs
    combine into a prediction, by `basis_at(i)`, and gives `policy_loss` with its derivative.
    """
    model, distribution, buffer, total = agent.model, agent.distribution, agent.buffer, 0.0
    model.forward(buffer, rows)
    outputs, actor_errors = model.actor.outputs(), model.actor.output_errors()
    values, critic_errors = model.critic.outputs(), model.critic.output_errors()
    distribution.parameters.clear_gradient()
    for place, row in enumerate(rows.ravel()):
        i, prediction = int(row // 2), 0.0
        basis, action = agent.basis_at(i), buffer.actions[i]
        for k in range(len(basis)):
            prediction += basis[k] * values[place, k]
        critic_loss, error = squared_loss(prediction, buffer.targets[i])
        for k in range(len(basis)):
            critic_errors[place, k] = scale * basis[k] * error
        log_probability = distribution.log_probability(outputs[place], buffer.masks[row], action)
        loss, slope = agent.policy_loss(i, log_probability, prediction)
        weight = scale * agent.gamma ** float(buffer.times[i]) if agent.discount_steps else scale
        distribution.backward(
            outputs[place], action, weight * slope, scale * entropy, actor_errors[place]
        )
        total += weight * loss + scale * critic_loss
    model.backward(buffer, rows)
    return total
