// The story: eight steps forward, the same eight backward, and the mistakes that can be made.

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {string} name On its button.
 * @property {string} title
 * @property {string[]} text Paragraphs. One that starts with a space is an equation.
 * @property {string} reads The tables that it needs,
 * @property {string} makes and those that it fills.
 * @property {string} main The table in which a number is chosen on arrival.
 * @property {string} nodes The table that is written on the nodes.
 * @property {string} [edges] The table that flows along the edges, if one does.
 */

/** @type {Step[]} */
export const STEPS = [
  {
    id: "graph",
    name: "Graph",
    title: "Five papers, two topics",
    text: [
      "Each node is a paper, with counts of three words. An edge is a citation, and carries messages both ways. Every node also listens to itself.",
      "A small graph attention network, P-NGAT, has to tell maths from biology. We follow every number *forward* to the loss, and then every gradient *backward* to the weights.",
      "Press *Next* or the → key. Click any node, edge or number to see what made it.",
    ],
    reads: "",
    makes: "w0 w1 theta wc",
    main: "w0",
    nodes: "x",
  },
  {
    id: "embed",
    name: "Embed",
    title: "Turn words into a vector",
    text: [
      "Each word has a row of two weights in `w0`. A paper adds up the rows of its words, and the ReLU turns what is negative into 0.",
      " h0 = relu(x w0)",
      "This is the paper's state in layer 0. It knows nothing of its neighbours yet.",
    ],
    reads: "x w0",
    makes: "pre h0",
    main: "pre",
    nodes: "h0",
  },
  {
    id: "linear",
    name: "Linear",
    title: "Prepare a message",
    text: [
      "Layer 1 sends every state through the same matrix.",
      " z = h0 w1",
      "`z` will be used *twice*: to decide who listens to whom, and as the message itself. On the way back it will therefore get two gradients.",
    ],
    reads: "h0 w1",
    makes: "z",
    main: "z",
    nodes: "z",
  },
  {
    id: "cosine",
    name: "Cosine",
    title: "Score each edge",
    text: [
      "How alike are the two ends of an edge? Scale each `z` to length 1, and take the dot product.",
      " s{ij} = u{i} · u{j},  u = z / |z|",
      "That is the cosine of their angle: 1 for the same direction, and −1 for the opposite. The index *ij* means the edge into *i* from *j*, and is written i←j in the numbers.",
    ],
    reads: "z",
    makes: "norm u s",
    main: "s",
    nodes: "u",
    edges: "s",
  },
  {
    id: "softmax",
    name: "Softmax",
    title: "Share out the attention",
    text: [
      "Each node has an attention of 1 to share among the edges that point to it. A higher score gets a larger share.",
      " a{ij} = exp(s{ij}) / Σ{k} exp(s{ik})",
      "Each row of `a` adds up to 1, so *an edge can only gain what the others lose*. Raise a score with the slider below, and watch. The backward pass will need this.",
    ],
    reads: "s",
    makes: "a",
    main: "a",
    nodes: "u",
    edges: "a",
  },
  {
    id: "mix",
    name: "Mix",
    title: "Mix the messages",
    text: [
      "The messages travel along the arrows. Each node adds up those that reach it, each times its edge's attention.",
      " h1{i} = relu(Σ{j} a{ij} z{j})",
      "This is the state in layer 1, which has heard from nodes one edge away.",
    ],
    reads: "a z",
    makes: "mix h1",
    main: "mix",
    nodes: "mix",
    edges: "a",
  },
  {
    id: "layers",
    name: "Layers",
    title: "Attend over the layers",
    text: [
      "A node now has two states: `h0` from its own words, and `h1` from its neighbourhood. Which should it trust?",
      "The weights `theta` score both, and a second softmax turns the scores into shares `c`.",
      " out{i} = c{i0} h0{i} + c{i1} h1{i}",
      "Before that softmax comes σ, the leaky ReLU, which multiplies a negative score by 0.2.",
    ],
    reads: "h0 h1 theta",
    makes: "t c out",
    main: "out",
    nodes: "out",
  },
  {
    id: "loss",
    name: "Loss",
    title: "Measure the error",
    text: [
      "The classifier gives each topic a score, and a softmax makes probabilities of them.",
      " loss = mean of −ln p{i, label}",
      "The loss is small if the true topics get a high probability. A node without a label is left out, though its messages still count.",
      "Next we turn round, and ask of every number: *if it grew a little, what would the loss do?*",
    ],
    reads: "out wc",
    makes: "logit p loss",
    main: "loss",
    nodes: "p",
  },
  {
    id: "loss-back",
    name: "Loss",
    title: "Start from the error",
    text: [
      "`d_` before a name means its *gradient*. Raise a logit by a small δ, and the loss moves by `d_logit` × δ. The slider *Nudge* tests that promise.",
      " d_logit = (p − truth) / labelled nodes",
      "The truth is 1 for a node's label, and 0 for the other topic. So the true topic's gradient is negative: a higher score there would lower the loss.",
    ],
    reads: "p out wc",
    makes: "d_logit d_wc d_out",
    main: "d_logit",
    nodes: "d_logit",
  },
  {
    id: "layers-back",
    name: "Layers",
    title: "Split it between the layers",
    text: [
      "Each state was used twice: in the mix, and in its own score. *What is used twice gets two gradients, which add.*",
      " d_h1 = c{1} d_out + d_t{1} theta / √2",
      "`d_t` has come back through a softmax, by the rule that we derive two steps from here. Layer 0's part, `d_h0_merge`, waits until the rest arrives through layer 1.",
    ],
    reads: "d_out c theta",
    makes: "d_c d_t d_h1 d_h0_merge d_theta",
    main: "d_h1",
    nodes: "d_h1",
  },
  {
    id: "mix-back",
    name: "Mix",
    title: "Go against the arrows",
    text: [
      "The ReLU lets a gradient through only where it let the value through. Then each product a × z hands it to both factors.",
      " d_z_message{j} = Σ{i} a{ij} d_mix{i}",
      "A sender collects from all who listened to it, *against the arrows*.",
      " d_a{ij} = d_mix{i} · z{j}",
      "`d_a` is positive if more of that message would raise the loss, and negative if it would help.",
    ],
    reads: "d_h1 a z",
    makes: "d_mix d_z_message d_a",
    main: "d_z_message",
    nodes: "d_mix",
    edges: "d_a",
  },
  {
    id: "softmax-back",
    name: "Softmax",
    title: "Compare it with its rivals",
    text: [
      "A weight is a{ik} = e{k} / S, with e{k} = exp(s{ik}) and their sum S. Raising s{ij} raises e{j}, and so S, at the rate e{j}. By the quotient rule *every* weight into i moves:",
      " own:  ∂a{ij}/∂s{ij} = e{j}/S − e{j}²/S² = a{ij} − a{ij} a{ij}\nrival:  ∂a{ik}/∂s{ij} = −e{j} e{k}/S² = −a{ij} a{ik}",
      "Each move, times that weight's `d_a`, is a cost to the loss. The chain rule adds the costs, as the table below does. That gives a{ij} d_a{ij}, less a{ij} times Σ{k}\u00a0a{ik}\u00a0d_a{ik}, which we call the *mean*.",
      " d_s{ij} = a{ij} (d_a{ij} − mean{i})",
      "So a score is pushed down only if its `d_a` is *above the mean*. A row of `d_s` adds up to 0.",
    ],
    reads: "a d_a",
    makes: "mean d_s",
    main: "d_s",
    nodes: "mean",
    edges: "d_s",
  },
  {
    id: "cosine-back",
    name: "Cosine",
    title: "Turn the vectors",
    text: [
      "A score has two ends, and each gets `d_s` times the other end's direction.",
      " d_u{i} = Σ{j} (d_s{ij} + d_s{ji}) u{j}",
      "Stretching z changes no cosine. So the part of `d_u` that lies along u is taken away, and only the part that *turns* z is left.",
      " d_z_score = (d_u − (d_u · u) u) / |z|",
    ],
    reads: "d_s u norm",
    makes: "d_u along d_z_score",
    main: "d_u",
    nodes: "d_u",
    edges: "d_s",
  },
  {
    id: "linear-back",
    name: "Linear",
    title: "Add the two paths",
    text: [
      "`z` was a message, and it made the scores. Its two gradients meet here, and add.",
      " d_z = d_z_message + d_z_score",
      "All nodes share `w1`, so its gradient is a sum over them. `h0` was used twice as well, and now collects the part that waited.",
      " d_w1 = h0ᵀ d_z\nd_h0 = d_z w1ᵀ + d_h0_merge",
    ],
    reads: "d_z_message d_z_score h0 w1 d_h0_merge",
    makes: "d_z d_w1 d_h0",
    main: "d_z",
    nodes: "d_z",
  },
  {
    id: "embed-back",
    name: "Embed",
    title: "Reach the first weights",
    text: [
      "Back through the first ReLU. Then each word collects the gradient from the papers that use it.",
      " d_w0 = xᵀ d_pre",
      "Training stops here, since the features are data. One more product gives `d_x`, which says what words the loss is sensitive to.",
    ],
    reads: "d_h0 pre x w0",
    makes: "d_pre d_w0 d_x",
    main: "d_w0",
    nodes: "d_pre",
  },
  {
    id: "adam",
    name: "Adam",
    title: "Move the weights",
    text: [
      "Every weight now has its gradient, and moves against it. Adam keeps running means m of the gradient and v of its square, so that each step is about as long as the rate.",
      " new w = w − rate × m̂ / (√v̂ + ε)",
      "The hats make up for m and v starting at 0.",
      "Press *Adam step* at the top a few times. Watch the loss fall, and the attention on the edges shift.",
    ],
    reads: "d_w0 d_w1 d_theta d_wc",
    makes: "new_w0 new_w1 new_theta new_wc",
    main: "new_theta",
    nodes: "p",
  },
];

/** What backward.js can get wrong, and in which tables. @type {Record<string, {name: string, at: string[], why: string}>} */
export const MISTAKES = {
  diagonal: {
    name: "Softmax: forget the rivals",
    at: ["d_s"],
    why: "`d_s` is taken to be a (1 − a) d_a, as if a score moved only its own weight.",
  },
  transpose: {
    name: "Mix: forget the transpose",
    at: ["d_z_message"],
    why: "The gradient goes back with a{ji}, but the message came with a{ij}.",
  },
  "one-end": {
    name: "Cosine: only one end",
    at: ["d_u"],
    why: "Only an edge's target gets the gradient, though the score used its source too.",
  },
  length: {
    name: "Cosine: length as a constant",
    at: ["d_z_score"],
    why: "|z| is treated as a constant, so the part of `d_u` along u stays in.",
  },
  overwrite: {
    name: "Two paths: = in place of +=",
    at: ["d_z"],
    why: "The gradient from the scores overwrites the one from the messages.",
  },
  gate: {
    name: "ReLU: forget the gate",
    at: ["d_mix", "d_pre"],
    why: "The gradient also passes where the ReLU had turned the value into 0.",
  },
};

/** @param {string} names */
export const listed = (names) => names.split(" ").filter(Boolean);
