"""k-means in array operations. Finding each point's nearest centre is one kernel."""

import numpy as np

import cupola

COUNT, DIMENSIONS, CLUSTERS = 30_000, 4, 6

rng = np.random.default_rng(0)
true_centres = rng.uniform(-20, 20, (CLUSTERS, DIMENSIONS)).astype(np.float32)
noise = cupola.random.normal((COUNT, DIMENSIONS), seed=1, dtype=cupola.float32)
points = (cupola.asarray(true_centres)[cupola.arange(COUNT) % CLUSTERS] + noise).eval()

centres = points[:CLUSTERS] + 5
labels = cupola.full(COUNT, -1)
for step in range(1, 100):
    nearest = cupola.argmin(cupola.sum((points[:, None] - centres[None]) ** 2, axis=2), axis=1)
    if cupola.all(nearest == labels):
        print(f"k-means on {points.device.device.id} converged after {step} steps")
        break
    labels = nearest
    members = (cupola.arange(CLUSTERS)[:, None] == labels).astype(cupola.float32)
    centres = members @ points / cupola.maximum(cupola.sum(members, axis=1, keepdims=True), 1)

np.testing.assert_allclose(centres.numpy(), true_centres, atol=0.1)
