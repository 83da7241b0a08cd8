"""Three hints for each built-in exercise: a question, the structure, and nearly the answer."""

HINTS = {
    "linear": (
        "Write out one entry, out[i, c] = Σ_k x[i, k] w[k, c]. Which outputs does x[i, k] reach?",
        "A gradient has the shape of its input. Only one product of d_out (N, C) with w (d, C) "
        "gives (N, d), and only one with x (N, d) gives (d, C).",
        "d_x = d_out wᵀ and d_w = xᵀ d_out.",
    ),
    "relu": (
        "What is the slope of max(x, 0) to the left of 0, and to the right?",
        "The cache holds the output. It is positive exactly where x was.",
        "Keep d_out where out > 0, and put 0 elsewhere.",
    ),
    "dropout": (
        "Once the mask is drawn, each entry is only multiplied by a constant. By which?",
        "Use the mask in the cache, never a new one. If it is None, the forward did nothing.",
        "d_x = d_out * keep / (1 - rate), or d_out if keep is None.",
    ),
    "cross_entropy": (
        "One node's loss is ln Σ_c exp(logit_c) - logit_label. Differentiate the two terms.",
        "The first gives the probabilities, and the second a 1 at the label. Then remember the "
        "mean, the rows with label -1, and d_loss.",
        "A labelled row gets d_loss * (probabilities - one-hot) / (number of labelled nodes). "
        "Work on a copy of the probabilities.",
    ),
    "aggregate": (
        "An edge j → i adds a_ij z_j to out_i. What does that one term owe to a_ij, and to z_j?",
        "Gradients run against the arrows, from target to source. A node is the source of many "
        "edges, so add them up with np.add.at or a sparse matrix.",
        "d_a_ij = d_out_i · z_j. With A = graph.matrix(weights) the forward is A z, so "
        "d_z = Aᵀ d_out.",
    ),
    "edge_softmax": (
        "Raise one score. Its own weight rises; what happens to the others with the same target?",
        "Within a neighbourhood ∂a_e/∂s_f = a_e ([e = f] - a_f), and across neighbourhoods 0. "
        "Multiply by d_a_e and add over e.",
        "d_s = a * (d_a - m), where m is graph.sum_by_target(a * d_a), handed back to each edge "
        "by [graph.targets].",
    ),
    "normalise": (
        "Move z along itself, and then across itself. What does u do in each case?",
        "z is in the numerator and in the norm, and ∂|z|/∂z = u. The quotient rule gives the "
        "Jacobian (I - u uᵀ) / |z|.",
        "d_z = (d_u - (d_u · u) u) * inverse_norms, with the dot product along the last axis.",
    ),
    "cosine_scores": (
        "Take two steps: from the scores back to u, and from u back to z.",
        "A score u_i · u_j sends a gradient to both ends. The edges i → j and j → i have the "
        "same score, but not the same d_score.",
        "With D = graph.matrix(d_scores), d_u = D u + Dᵀ u. Hand that to normalise_backward.",
    ),
    "node_attention": (
        "Draw the forward as boxes and arrows. How many arrows leave z?",
        "Undo the three steps from last to first. The aggregation gives two gradients: one is "
        "for z already, and the other goes on to the softmax.",
        "d_z = (the d_z of aggregate_backward) + cosine_scores_backward of "
        "edge_softmax_backward of its d_weights.",
    ),
    "parametric_attention": (
        "A state is used twice: as a value in the sum, and in the score that weighs it.",
        "Reshape d_out to (N, M, d). Then d_c[k, n, m] = d_out[n, m] · h[k, n]. Take it back "
        "through the softmax over k, the leaky ReLU and the 1/√d.",
        "With d_s = slopes * softmax_backward(d_c, c, axis=0) / √d: d_theta = Σ_k h_kᵀ d_s_k, "
        "and d_h[k, n] = Σ_m c[k, n, m] d_out[n, m] + d_s[k, n] θᵀ.",
    ),
    "nonparametric_attention": (
        "The last state is not in the sum. Does the output depend on it all the same?",
        "The first K - 1 states get c_k d_out as values. The rest goes back through the softmax "
        "to the cosines, and each cosine has two ends.",
        "d_u_k = d_s_k u_K for k < K, and d_u_K = Σ_k d_s_k u_k. Apply normalise_backward, and "
        "only then add c_k d_out.",
    ),
    "adam": (
        "m and v are running means that start at 0. How large is m after one step?",
        "After t steps their weights add up to 1 - β^t, not to 1. Divide by that for the update, "
        "but return m and v undivided.",
        "m = β1 m + (1 - β1) grad, v = β2 v + (1 - β2) grad², and the step is "
        "lr * (m / (1 - β1^t)) / (√(v / (1 - β2^t)) + ε).",
    ),
    "model": (
        "Read the forward from the bottom up, and write one backward line for each line.",
        "Each state but the last feeds the next layer and the readout, so its gradient is a sum. "
        "The readout saw only cache.rows.",
        "Start from all_rows(d_states[-1], ...). For k = K - 1 down to 1 undo dropout, activation, "
        "attention and linear, then add d_states[k - 1] to d_h[rows]. End with the embedding's "
        "dropout, activation and first layer.",
    ),
    "block_attention": (
        "Write the shape beside each array. Which have S rows, and which only N?",
        "Every node is a source, and the first N are targets too. What goes to the targets is "
        "added to the first N rows; what goes to the sources needs the transposed matrix.",
        "With D = graph.matrix(d_scores): d_u = Dᵀ u[:N], and d_u[:N] += D u. Undo the "
        "normalising, and add Aᵀ d_out for the messages.",
    ),
    "mean_pool": (
        "A node is in one graph's mean. By how much does that mean move when the node does?",
        "np.diff(cache.starts) gives the graphs' sizes, and np.repeat hands each node its graph's "
        "row.",
        "d_h_i = d_out_g / n_g for node i of graph g. cache.shares holds that 1 / n_g.",
    ),
    "attention_pool": (
        "Where does h_i appear in out_g = Σ_i a_i h_i? Look inside a as well.",
        "d_a_i = d_out_g · h_i goes back through a softmax over each graph's nodes, as in "
        "edge_softmax with a graph for a neighbourhood.",
        "d_s = a (d_a - Σ over the graph of a d_a). Then d_h_i = a_i d_out_g + d_s_i query, and "
        "d_query = Σ_i d_s_i h_i.",
    ),
    "chebyshev": (
        "Where is t_k used? Count the output itself, and the terms that are made from it.",
        "Start from a copy of d_terms, and go from k = K down to 1. At each k, row k is complete: "
        "hand it on to the rows that t_k was made from.",
        "For k ≥ 2, d_t_(k-1) += 2 Sᵀ d_t_k and d_t_(k-2) -= d_t_k. Then d_x = d_t_0 + Sᵀ d_t_1.",
    ),
    "gin_sum": (
        "Which outputs does h_j reach, and with which factor? Remember the self-loop.",
        "The sum is an aggregation with all weights 1. ε is one number that every entry uses.",
        "d_h = Aᵀ d_out + ε d_out, where A has the self-loops, and d_ε = Σ d_out * h.",
    ),
    "edge_attention": (
        "The output is a sum of a_ij m_ij. Which of z, u and w is inside a, and which inside m?",
        "Give each edge its target's d_out. One path goes through the ReLU to z_j and w. The other "
        "goes through the softmax to the score, which is a sum of the cosine and e u.",
        "g = a d_out_i where m > 0, and d_s = edge_softmax_backward of d_out_i · m. Then d_w = "
        "eᵀ g, d_u = eᵀ d_s, and d_z = graph.sum_by_source(g) + cosine_scores_backward of d_s.",
    ),
    "virtual_node": (
        "By which two ways does h_i reach the output? And how many nodes get each reply?",
        "The backward of a copy is a sum over the graph, and that of a mean is a copy, divided by "
        "the graph's size. Between them lie a tanh and a linear layer.",
        "d_sums = np.add.reduceat(d_out, starts[:-1]) * (1 - replies²). Then d_w = meansᵀ d_sums, "
        "and d_h is d_out plus d_sums wᵀ / size, repeated for each node.",
    ),
    "residual_block": (
        "What would d_h be if w2 were 0?",
        "Go back through w2, the tanh, w1 and the normalisation, in that order. Only then add "
        "what came by the residual path.",
        "d_sums = (d_out w2ᵀ) * (1 - hidden²). Then d_w2 = hiddenᵀ d_out, d_w1 = xᵀ d_sums, and "
        "d_h = d_out + layer_norm_backward(d_sums w1ᵀ, norm).",
    ),
    "pair_scores": (
        "What is the slope of z_a · z_b by z_a, and by z_b?",
        "Each pair sends a gradient to both its nodes, and a node may be in many pairs.",
        "np.add.at(d_z, a, d_scores[:, None] * z[b]), and the same with a and b swapped.",
    ),
    "skip_gram": (
        "A pair's loss is share * (ln(1 + exp(score)) - truth * score). Start with the score.",
        "score = u[centre] · v[other], so each gets d_score times the other. Nodes repeat.",
        "d_scores = d_loss * shares * (sigmoid(scores) - truth); np.add.at(d_u, centres, "
        "d_scores[:, None] * v[others]), and likewise for d_v.",
    ),
    "binary_cross_entropy": (
        "One pair's loss is ln(1 + exp(score)) - truth * score. Differentiate the two terms.",
        "The first gives the sigmoid of the score. Then remember the mean and d_loss.",
        "d_scores = d_loss * (sigmoid(scores) - truth) / P.",
    ),
}
