"""Recurrent PPO on a T-maze, written by hand in JAX, as the peer for ours."""

import jax
import jax.numpy as jnp
import optax

LENGTH, UNITS, SYMBOLS, ACTIONS, TIME_LIMIT = 10, 32, 4, 4, 100
INPUTS = SYMBOLS + ACTIONS


def move(state, action, key):
    """A state is (place, goal, time). Returns the next, the reward and whether it ended."""
    place, goal, time = state
    turns = (place == LENGTH) & (action % 2 == 0)
    moved = jnp.clip(place + (action == 1) - (action == 3), 0, LENGTH)
    reward = jnp.where(turns & (action // 2 == goal), 4.0, jnp.where(moved == place, -0.1, 0.0))
    ended = turns | (time + 1 >= TIME_LIMIT)
    fresh = jnp.array([0, jax.random.randint(key, (), 0, 2), 0])
    return jnp.where(ended, fresh, jnp.array([moved, goal, time + 1])), reward, ended


def shown(states):
    place, goal = states[:, 0], states[:, 1]
    return jax.nn.one_hot(jnp.where(place == 0, goal, 2 + (place == LENGTH)), SYMBOLS)


def gru(weights, h, x):
    r, z, n = jnp.split(x @ weights["input"] + weights["bias"], 3, axis=-1)
    hr, hz, hn = jnp.split(h @ weights["recurrent"], 3, axis=-1)
    z = jax.nn.sigmoid(z + hz)
    return z * h + (1 - z) * jnp.tanh(n + jax.nn.sigmoid(r + hr) * hn)


def heads(weights, h):
    return jax.nn.log_softmax(h @ weights["actor"]), (h @ weights["critic"])[..., 0]


def loss(weights, batch):
    def step(h, row):
        h = gru(weights, h, row[0])
        return h * (1 - row[1][:, None]), h

    _, hidden = jax.lax.scan(step, batch["h"][0], (batch["x"], batch["ended"]))
    logs, values = heads(weights, hidden)
    taken = jnp.take_along_axis(logs, batch["action"][..., None], -1)[..., 0]
    ratio, advantage = jnp.exp(taken - batch["log"]), batch["advantage"]
    surrogate = jnp.minimum(ratio * advantage, ratio.clip(0.8, 1.2) * advantage)
    entropy = -(jnp.exp(logs) * logs).sum(-1)
    return ((values - batch["target"]) ** 2 / 4 - surrogate - 0.01 * entropy).mean()


def trainer(settings, steps, seed):
    copies, rollout, gamma = settings["copies"], settings["rollout"], settings["gamma"]
    adam = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(settings["alpha"]))

    def collect(carry, key):
        weights, states, h, previous = carry
        x = jnp.concatenate([shown(states), previous], axis=1)
        logs, value = heads(weights, after := gru(weights, h, x))
        keys = jax.random.split(key, copies + 1)
        action = jax.random.categorical(keys[0], logs)
        states, reward, ended = jax.vmap(move)(states, action, keys[1:])
        row = {"x": x, "h": h, "action": action, "value": value, "reward": reward, "ended": ended}
        row["log"], going = logs[jnp.arange(copies), action], 1 - ended[:, None]
        return (weights, states, after * going, jax.nn.one_hot(action, ACTIONS) * going), row

    def back(later, row):
        mixed = settings["lam"] * later[0] + (1 - settings["lam"]) * later[1]
        target = row["reward"] + gamma * (1 - row["ended"]) * mixed
        return (target, row["value"]), target

    def iterate(state, key):
        carry, moments = state
        carry, rows = jax.lax.scan(collect, carry, jax.random.split(key, rollout))
        weights, states, h, previous = carry
        last = heads(weights, gru(weights, h, jnp.concatenate([shown(states), previous], 1)))[1]
        rows["target"] = jax.lax.scan(back, (last, last), rows, reverse=True)[1]
        advantage = rows["target"] - rows["value"]
        rows["advantage"] = (advantage - advantage.mean()) / (advantage.std() + 1e-8)

        def descend(learner, columns):
            gradient = jax.grad(loss)(learner[0], jax.tree.map(lambda a: a[:, columns], rows))
            change, moments = adam.update(gradient, learner[1])
            return (optax.apply_updates(learner[0], change), moments), None

        keys = jax.random.split(jax.random.fold_in(key, 1), settings["epochs"])
        orders = jax.vmap(lambda k: jax.random.permutation(k, copies))(keys)
        minibatches = orders.reshape(-1, settings["minibatch"] // rollout)
        weights, moments = jax.lax.scan(descend, (weights, moments), minibatches)[0]
        return ((weights, states, h, previous), moments), None

    keys = jax.random.split(jax.random.PRNGKey(seed), steps // (copies * rollout))
    shapes = {"input": (INPUTS, 3 * UNITS), "recurrent": (UNITS, 3 * UNITS), "bias": (3 * UNITS,)}
    shapes |= {"actor": (UNITS, ACTIONS), "critic": (UNITS, 1)}
    weights = {k: 0.1 * jax.random.normal(key, shapes[k]) for k, key in zip(shapes, keys)}
    memory = jnp.zeros((copies, UNITS)), jnp.zeros((copies, ACTIONS))
    state = [((weights, jnp.zeros((copies, 3), int), *memory), adam.init(weights))]
    advance = jax.jit(lambda state: jax.lax.scan(iterate, state, keys)[0])

    def train():
        state[0] = jax.block_until_ready(advance(state[0]))

    return train
