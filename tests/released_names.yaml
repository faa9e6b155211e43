# Every public name of commit 8bad4d1 by module: its arguments, or its members and theirs.
auricle: {AuricleError: null, create_model: null, load: null, score: null}
auricle.cli: {}
auricle.cli.check: {Data: null, LayoutName: null, Pattern: null, check: data layout pattern as_json, in_words: summary}
auricle.cli.clean: {clean: configs delete as_json}
auricle.cli.export: {export: results model out as_json}
auricle.cli.init: {init: data layout pattern locate as_json}
auricle.cli.main: {app: null, options: version, main: ''}
auricle.cli.options: {AsJson: null, Results: null, Images: null, Out: null, Device: null}
auricle.cli.prepare: {prepare: results images out condition device as_json}
auricle.cli.recognition: {Model: null, Far: null, embed: folder images out device as_json, verify: folder
    a b far device as_json, identify: folder gallery probes top far threshold device as_json}
auricle.cli.run:
  CONFIG_FILE: null
  PassingOn: {parse_args: self ctx args}
  run: args
  workflow_folder: ''
  snakemake_arguments: arguments
auricle.cli.score: {score: embeddings labels as_json}
auricle.config: {Config: null, Plan: null, load_config: null, make_plan: null, parse_config: null}
auricle.config.accessory_tools:
  Threshold: null
  By8: null
  By32: null
  BoxFilter: {threshold: '', max_area: ''}
  ZeroShot: {finds: '', kind: '', threshold: '', weights: '', prompts: '', rivals: '', text_threshold: '',
    square: '', scale: ''}
  GivenAccessoryBoxes: {finds: '', kind: '', max_area: ''}
  label_folders: pictures
  Learner: {teacher: '', min_confidence: '', bare_by: '', bare_pictures: '', composites: '', ears: '',
    augmentation: '', uses: self}
  Yolo: {finds: '', kind: '', size: '', weights: '', canvas: '', training: ''}
  AccessoryMasks: {finds: '', working_size: '', dilation: ''}
  DetectAndSegment: {kind: '', detectors: '', erosion: '', median: '', uses: self}
  FastMasker: {kind: '', threshold: '', model: '', pretrained: '', canvas: '', training: ''}
  GivenAccessoryMasks: {finds: '', kind: '', column: ''}
  Identity: {model: '', recipe: '', seed: '', weight: ''}
  EarDiffusion: {finds: '', kind: '', bare_by: '', canvas: '', width: '', training: '', identity: '',
    uses: self}
  BoxTool: null
  MaskTool: null
  AccessoryTool: null
auricle.config.base:
  T: null
  unknown: what name known
  merged: defaults given
  Several: null
  Name: null
  Seed: null
  Share: null
  Size: null
  Settings: {changed: self omit}
auricle.config.cells:
  CELL_COLUMNS: null
  Exportable: {job: '', condition: '', weight: ''}
  Cell: {experiment: '', study: '', train_dataset: '', train_condition: '', dataset: '', condition: '',
    model: '', recipe: '', protocol: '', seed: '', members: '', job: '', networks: '', mixes_conditions: ''}
  Trial: {cell: '', masks: '', pictures: '', error: ''}
  Work: {cells: '', trials: '', exhibits: ''}
  joined: names
auricle.config.cluster:
  CLUSTER_FILE: null
  Cluster: {account: '', partition: '', gpu_partition: '', gpu_type: '', max_threads: '', max_memory_gb: '',
    max_hours: '', cuda: '', memory_mb: self gigabytes attempt, minutes: self minutes attempt, placement: self
      gpus}
  load_cluster: workflow
auricle.config.conditions:
  Step: {source: '', annotators: self, uses: self}
  ToolStep: {needs: '', tool_key: '', tool: self, annotators: self, uses: self}
  Locate: {step: '', box: '', margin: ''}
  Crop: {step: '', mask: '', margin: ''}
  Align: {step: '', mask: '', chords: '', margin: '', fill: ''}
  Occlude: {step: '', mask: '', cover: '', seed: ''}
  Gate: {min_confidence: '', min_area: '', max_area: '', max_blobs: ''}
  Restore: {mask: '', gate: ''}
  Blank: {step: ''}
  OpenCv: {step: '', radius: ''}
  Lama: {step: '', weights: ''}
  Diffusion: {step: '', model: '', steps: '', prompt: '', seed: '', is_pipeline: self, uses: self}
  OwnStep: {step: '', mask: '', options: '', env: '', depends: '', annotators: self, uses: self}
  GivenPictures: {step: '', folders: ''}
  GeometryStep: null
  RestoringStep: null
  BuiltInStep: null
  AnyCondition: null
  Condition: null
auricle.config.datasets:
  Layout: null
  Part: {mod: '', between: '', subjects: '', holds: self subject}
  Selection: {only: '', without: '', holds: self subject}
  Synthesis: {subjects: '', pictures: '', size: '', max_angle: '', accessory_rate: '', seed: ''}
  Dataset: {layout: '', path: '', pattern: '', synthetic: '', release: '', downloads: '', parts: '', max_side: '',
    max_per_subject: '', max_unreadable: '', shards: '', release_id: self, applies_exif: self, published: self,
    selection: self part}
  split_reference: reference
auricle.config.entrants:
  Embedder: {train_dataset: '', condition: '', member: '', seed: '', job: '', embed: self jobs images
      members label}
  Vote: {embedder: '', tested_in: '', weight: ''}
  Entrant: {name: '', seed: '', votes: '', alone: cls embedder tested_in, embedders: self, embed: self
      jobs reference, cell: self experiment dataset protocol job}
  embedders: jobs experiment
  entrants: jobs experiment
auricle.config.experiments:
  GIVEN_RECIPE: null
  ELSEWHERE: null
  Split: {by: '', column: '', test_fraction: '', validate_only: '', protocol: self}
  Grid: {model: '', recipe: '', condition: '', networks: self, members: self}
  GivenEmbeddings: {folders: '', condition: ''}
  Member: {model: '', recipe: ''}
  Scorer: {recipe: '', condition: '', weight: ''}
  Timing: {models: '', classes: '', canvas: '', batch_size: '', batches: ''}
  Pair: null
  Comparison: {model: '', recipe: '', condition: '', factor: self, values: self}
  Study: {grid: '', seeds: '', compare: '', breakdowns: '', member: self given}
  Identification: {study: '', datasets: '', split: '', committees: '', gradcam: '', timing: '', entrants: self}
  Verification: {study: '', train: '', test: '', validation: '', test_conditions: '', protocols: '', sides: '',
    committees: '', scorers: self committee}
  Preparation: {study: '', datasets: '', conditions: '', tools: '', truth: ''}
  Occlusion: {study: '', models_of: '', test: '', pictures: '', bare_by: '', occluded: '', restored: ''}
  Experiment: null
auricle.config.fitting_jobs: {NAMING: null, FILTERS: null, fitting: jobs name tool, filters_of: tool}
auricle.config.identification_jobs: {identification_work: jobs name experiment}
auricle.config.image_jobs:
  ImageJobs: {__init__: self config, annotations_of: self name dataset, restoring: self dataset condition,
    sample: self reference condition count seed, bare: self images tool, step: self condition source annotations,
    step_model: self condition, carried: self made masks, embedder: self reference condition member seed
      sides}
auricle.config.jobs:
  RESULTS: null
  STORE: null
  RUN_FORMAT: null
  STAGE_VERSIONS: null
  Job: {stage: '', name: '', settings: '', parents: '', context: '', key: self, id: self, path: self,
    library: self, unrefined: self, checkpoint: self, datasets: self, fits: self, all_parents: self, parents_as: self
      role, input: self role, inputs: self role, optional_input: self role}
  Parents: null
  Watched: {required: '', optional: '', suffix: '', module: ''}
  lineage: jobs
  plain: value
  digest: value
auricle.config.manual: {MARKER: null, reference: ''}
auricle.config.model_names:
  VGGS: null
  IRESNETS: null
  TIMM_PREFIX: null
  HUB_PREFIX: null
  GIVEN_PREFIX: null
  VGG_CANVAS: null
  VIT_SIDE: null
  CODE_PATTERN: null
  HUB_WEIGHTS: null
  VitName: {size: '', patch: '', stride: '', tokens: self}
  parse_vit: name
  family_of: name
  is_given: name
  is_own: name
  is_built_in: name
  hub_weights: name
  ModelName: null
auricle.config.occlusion_jobs: {CLEAN: null, OCCLUDED: null, occlusion_work: jobs name experiment, grade_masks: found
    truth}
auricle.config.plan:
  Plan: {config: '', cells: '', skipped: '', trials: '', exhibits: '', results: self, jobs: self, reported: self,
    stage: self}
  make_plan: config
auricle.config.recipes:
  Strategy: null
  Level: null
  Augmentation: {min_area: '', rotation: '', shear: '', crop: '', blur_chance: '', blur_radius: '', noise: '',
    brightness: '', contrast: '', saturation: '', hue: '', flip_chance: '', without_flip: self}
  Optimization: {epochs: '', batch_size: '', optimizer: '', learning_rate: '', momentum: '', weight_decay: '',
    schedule: '', step_epochs: '', step_divisor: '', warmup_epochs: '', clip_norm: '', drop_last: '',
    mixed_precision: ''}
  Probe: {mirror: '', augmented_copies: '', stages: '', grids: '', penalties: ''}
  CosFace: {scale: '', margin: '', sample_rate: ''}
  Refinement: {mirror: '', pictures: '', whitening: ''}
  Recipe: {strategy: '', canvas: '', fit: '', fill: '', normalize: '', augmentation: '', probe: '', cosface: '',
    classes: '', projection: '', refine: '', per_dataset: '', pretrained: self, 'on': self dataset}
auricle.config.references: {Problems: null, check_references: config}
auricle.config.releases:
  Release: {title: '', images: '', subjects: '', access: '', downloads: ''}
  RELEASES: null
auricle.config.schema:
  Device: null
  AnyTool: null
  GivenTool: null
  Tool: null
  BUILT_IN_TOOLS: null
  Config: {version: '', name: '', run: '', skip_datasets: '', data_dir: '', device: '', threads: '', trial: '',
    checkpoint_minutes: '', datasets: '', weights: '', embeddings: '', tools: '', conditions: '', recipes: '',
    experiments: '', tool: self name, recipe: self name, given: self model, steps: self condition, location: self
      dataset, archives: self dataset}
  parse_config: given source
  load_config: path
  parse_settings: kind given source
  explain: error given
auricle.config.source_jobs: {index: config dataset, raw: config dataset, members: config reference, weights: source,
  watch: name identity, yolo_labels: config dataset, model_sources: config model pretrained, code: reference
    depends, given_folder: place folders dataset, given_embeddings: config model members, shards: config
    stage name settings parents context}
auricle.config.tools:
  Finding: null
  Need: null
  Uses: null
  ToolSettings: {finds: '', uses: self, meets: self need}
  Fitted: {fit_on: '', condition: '', pictures: '', seed: ''}
  MirrorProbe: {finds: '', pretrained: '', kind: '', model: '', stage: '', canvas: '', augmentation: ''}
  SideNetwork: {finds: '', kind: '', model: '', pretrained: '', canvas: '', training: '', augmentation: ''}
  SamWeights: {weights: '', architecture: ''}
  Sam2: {finds: '', kind: ''}
  Student: {finds: '', kind: '', teacher: '', min_confidence: '', model: '', pretrained: '', canvas: '',
    training: '', augmentation: '', uses: self}
  GivenMasks: {finds: '', kind: '', column: ''}
  GivenBoxes: {finds: '', kind: '', columns: ''}
  Detector: {finds: '', kind: '', weights: '', prompt: '', threshold: '', scales: ''}
  FittedTool: null
  GeometryTool: null
auricle.config.trial: {MINUTES: null, shortened: config}
auricle.config.verification_jobs: {ACCESSORY_FOUND: null, verification_work: jobs name experiment, audit: tested
    scoring sources}
auricle.config.yaml_files: {read_yaml: path}
auricle.data: {}
auricle.data.archives: {MAX_BYTES: null, unpack: archive folder max_bytes}
auricle.data.download: {logger: null, is_in_place: folder, why_unreachable: url, download_file: url target
    sha256 attempts pause, fetch_dataset: sources folder attempts pause}
auricle.data.elsewhere: {EMBEDDINGS: null, LABELS: null, adopt_pictures: images folder out max_side shard,
  adopt_embeddings: folder manifest, read_array: path}
auricle.data.handover: {hand_over: step images masks out shard, take_back: images answers out shard}
auricle.data.image_set:
  Row: null
  ImageSet: {__init__: self folder, place: self image_id, ids: self, pixels_or_none: self image_id, places: self,
    fingerprint: self}
  pixel_digest: pixels
  write_image_set: folder images
  join_shards: shards folder manifest
  copy_images: images chosen folder
  shard_of: table shard
  step_rows: images shard
  rows_of: table
auricle.data.ingest: {log: null, index_dataset: location out layout pattern, table_of_files: listing location
    layout, picture_facts: pixels, failure_facts: error, decode_shard: index location out max_side apply_exif
    max_per_subject shard, clean: index shards out release max_unreadable, sort_out: files facts skipped
    max_unreadable, cleaning_warnings: files dropped release}
auricle.data.layouts:
  Attributes: null
  Describe: null
  Listing: {pictures: '', skipped: '', sources: ''}
  read_layout: layout location pattern
  describe_ami: path
  read_manifest: file required
auricle.data.listing: {AWE_ANNOTATIONS: null, root_of: location, walk: root, list_files: root, pictures_among: files,
  list_pictures: root, record_sources: root files record whole_folder, sources_changed: root record}
auricle.data.picture_formats: {open_image: null, readable_formats: '', is_picture: path, is_camera_raw: path,
  is_heic: file, starts_like_picture: file}
auricle.data.pictures: {Pixels: null, MAX_PIXELS: null, MAX_FILE_BYTES: null, CAMERA_RAW: null, UnreadablePicture: null,
  MissingDecoder: null, read_picture: path apply_exif, resize: pixels size, capped: pixels max_side, fit_within: pixels
    size}
auricle.data.rar: {RAR4_MAGIC: null, RAR5_MAGIC: null, member_checksums: archive}
auricle.data.recognition: {recognise: location layout pattern}
auricle.data.spelling:
  side_named: text
  plain: name
  folded: name
  Speller: {__init__: self root, on_disk: self path}
auricle.data.splits: {log: null, select_subjects: manifest selection, spread_over_subjects: manifest count
    seed, split_pictures: manifest split seed}
auricle.data.spreadsheets: {read_spreadsheet: path required, has_columns: path required, write_csv: frame
    path, unguarded: text, read_text: path}
auricle.data.starter: {NAME: null, starter_config: found locate, lies_in_data: folder data found}
auricle.data.subject_folders: {subject_folders: pictures, subject_depth: pictures}
auricle.data.subjects: {why_no_study: pictures, subject_warnings: pictures}
auricle.data.survey:
  Survey: {dataset: '', location: '', pictures: '', dropped: '', warnings: '', summary: self}
  survey: data layout pattern locating
auricle.data.synthetic: {ACCESSORIES: null, SyntheticEar: null, draw_accessory: null, render_ear: null}
auricle.data.synthetic.accessories:
  SUPERSAMPLING: null
  MIN_RADIUS: null
  MIN_COVERAGE: null
  TO_LAMP: null
  Material: {colour: '', mirror: ''}
  METALS: null
  STONES: null
  PLASTICS: null
  MESH: null
  Beads: {centres: '', radii: '', material: ''}
  draw_accessory: pixels kind position ear_length rng angle
  draw_beads: pixels design position ear_length angle
  ACCESSORIES: null
auricle.data.synthetic.canvas:
  Points: null
  Field: null
  Colour: null
  SUBPIXEL_BITS: null
  Canvas: {width: '', height: '', matrix: '', origin: '', scale: self, coordinates: self, to_pixels: self
      points, blur: self field sigma, depth_inside: self polygon, bumps: self centres sigma height, ridge: self
      course sigmas heights, noise: self rng cells}
  smoothstep: values start end
  mix: under over opacity
  stretch: values count
  rotation: degrees
  fixed_point: pixels
auricle.data.synthetic.dataset: {write_dataset: settings folder}
auricle.data.synthetic.hair: {HAIR_COLOURS: null, STRAND_COVER: null, STRAND_WIDTH: null, STRAND_SEGMENTS: null,
  SHADES: null, LOCK_RATE: null, choose_hair_colour: person, paint_hair: picture relief colour canvas
    rng}
auricle.data.synthetic.pose: {HEIGHT_SHARE: null, MARGIN: null, MAX_SHIFT: null, LONGEST_CHORDS: null,
  place_ear: outline angle width height rng}
auricle.data.synthetic.relief:
  THICKNESS: null
  EDGE_RADIUS: null
  SCAPHA_DEPTH: null
  HEAD_CURVATURE: null
  Relief: {height: '', ear: '', detached: '', canal: ''}
  sculpt: shape canvas
auricle.data.synthetic.render:
  SIDES: null
  MIN_CANVAS_AREA: null
  SENSOR_NOISE: null
  EARBUD_TILT: null
  SyntheticEar: {pixels: '', ear_mask: '', accessory_mask: '', side: '', angle: '', accessory: ''}
  render_ear: subject shot side seed size max_angle accessory_rate
auricle.data.synthetic.shading:
  SKIN_TONES: null
  FLUSH: null
  SCATTERING: null
  OCCLUSION: null
  SHADOW_STEPS: null
  Light: {direction: '', ambient: '', colour: ''}
  choose_light: rng
  choose_skin_tone: person shot
  paint_skin: relief tone light canvas rng
auricle.data.synthetic.shape:
  OUTLINE: null
  CONCHA: null
  HELIX_CRUS: null
  ANTIHELIX: null
  INFERIOR_CRUS: null
  TRIANGULAR_FOSSA: null
  CANAL: null
  TRAGUS: null
  ANTITRAGUS: null
  LOBULE: null
  HELIX_SPAN: null
  SAMPLES_PER_SPAN: null
  ASYMMETRY: null
  TRAIT_LIMIT: null
  Traits: {person: '', side: '', offsets: self spread, around: self mean spread}
  EarShape: {outline: '', helix_edge: '', helix_crus: '', antihelix: '', inferior_crus: '', concha: '',
    triangular_fossa: '', canal: '', tragus: '', antitragus: '', lobule: '', antihelix_width: '', antihelix_height: '',
    concha_depth: '', protrusion: ''}
  make_shape: traits
auricle.data.watching: {record_files: watched out, files_changed: watched out, checksum: out}
auricle.data.weights: {log: null, PLAIN_SUFFIXES: null, fetch_weights: source out, why_unavailable: source,
  remedy: source}
auricle.deocclusion: {}
auricle.deocclusion.composites:
  Composite: {pixels: '', mask: ''}
  adorn: pixels ear rng
  occlude: pixels ear cover rng
auricle.deocclusion.designs: {Design: null, TRAINING: null, HELD_OUT: null}
auricle.deocclusion.ear_diffusion:
  Denoiser: {__init__: self width, forward: self noisy times filled holes}
  fit_ear_diffusion: tool bare out device judge checkpoint
  load_ear_diffusion: step fitted device
auricle.deocclusion.fast_masker:
  TEMPERATURE: null
  fit_fast_masker: tool material out device weights checkpoint
  FastMasks: {__init__: self tool fitted device, __call__: self rows pictures}
  masks_from_logits: tool logits shape
auricle.deocclusion.findings: {Boxes: null, confidence: scores threshold, boxes_annotation: boxes, distinct: boxes,
  overlapping: boxes box, boxes_of: facts, candidates: facts tool, accessory_annotation: mask sureness
    boxes, known_annotation: mask, is_bare: facts tool, bare_ids: images findings tool}
auricle.deocclusion.given: {load_given: tool root, given_boxes: root row}
auricle.deocclusion.grading: {log: null, keep_bare: images findings finder out, grade_masks: masks truth,
  grade_fillings: images clean truth}
auricle.deocclusion.inpainting: {Inpainter: null, RESTORED: null, inpaint: inpainter pixels mask, restore: inpainter
    gate pixels annotation, decide: gate mask confidence, blank: pixels mask, telea: pixels mask radius}
auricle.deocclusion.lessons:
  log: null
  Lesson: {pixels: '', mask: '', boxes: ''}
  Material: {finders: '', samples: '', labels: '', ears: '', fingerprints: self}
  gather_lessons: tool material canvas
auricle.deocclusion.pretrained_inpainters: {load_lama: folder device, load_pipeline: step folder device}
auricle.deocclusion.segmentation: {segment: encode tool pixels found, tidy: mask tool}
auricle.deocclusion.steps: {load_step: step model device, load_inpainter: step model device, follow: step
    pixels annotation mask, carry_masks: step images annotations masks out}
auricle.deocclusion.tools: {Detector: null, load_tool: tool folder device detectors}
auricle.deocclusion.yolo:
  fit_yolo: tool material out device weights checkpoint
  YoloDetector: {__init__: self tool fitted device, __call__: self rows pictures}
auricle.errors: {AuricleError: null, advice_on: error}
auricle.failures:
  Failure: {message: '', is_mistake: ''}
  failures_in: logs since
auricle.files: {atomic: target, remove: path, link_or_copy: source target, sha256_of: path, read_json: path,
  write_json: path content}
auricle.geometry: {}
auricle.geometry.alignment: {axis_angle: mask chords, turn_and_crop: pixels mask angle margin fill, mask_box: mask,
  crop: pixels box margin}
auricle.geometry.annotation:
  Annotation: {facts: '', mask: ''}
  Annotator: null
  mask_annotation: mask confidence
  singly: annotate
  annotations_by_id: annotations
  recalled: annotations
  annotate_shard: annotator images out shard
auricle.geometry.boxes: {EDGES: null, detect_ear: detector tool pixels, given_box: tool row pixels}
auricle.geometry.given_masks: {given_mask: tool root row pixels, read_mask: heading root row shape}
auricle.geometry.masks: {Mask: null, outline: mask, main_blob: mask, solidity: mask, iou: first second,
  judge: mask, mask_from_logits: logits shape, working_shape: shape longer_side, grown: mask pixels, resized: mask
    shape}
auricle.geometry.mirror_probe: {fit_mirror_probe: tool backbone lefts unknown preprocessing}
auricle.geometry.sam_ears: {Logits: null, segment_ear: decode shape}
auricle.geometry.sides:
  log: null
  SIDES: null
  fit_sides: tool samples out device weights checkpoint
  SideClassifier: {__init__: self fitted device, __call__: self rows pictures, scores: self pictures}
  mirror: pixels
auricle.geometry.steps: {Apply: null, apply_step: step pixels annotation, transform_shard: apply images
    annotations out shard}
auricle.geometry.student:
  log: null
  fit_student: tool samples labels out device weights checkpoint
  trusted_ids: masks min_confidence
  StudentMasker: {__init__: self fitted device, __call__: self rows pictures}
auricle.geometry.tools: {fit_tool: tool samples labels out device weights checkpoint, load_tool: tool
    folder device}
auricle.hardware: {log: null, TORCH_ENVIRONMENT: null, CPU_INFO: null, usable_cores: '', has_gpu_driver: '',
  take_device: choice threads alone, claim_one: gpus, describe_device: device, processor_name: '', has_fast_bfloat16: '',
  is_amd_with_avx512: ''}
auricle.metrics: {}
auricle.metrics.cmc: {true_ranks: scores truth, cmc_curve: ranks classes, identification_metrics: curve}
auricle.metrics.cosines:
  Scores: null
  Rows: null
  ALWAYS_EXACT: null
  EXACT_STEPS: null
  ROWS_AT_ONCE: null
  Cosines: {__init__: self unit_vectors, between: self rows columns}
  unit_vectors: embeddings
auricle.metrics.counting:
  SCORES_HELD: null
  SCORES_PER_THRESHOLD: null
  SMALLEST_BLOCK: null
  TURNS_PER_SWEEP: null
  THRESHOLDS_PER_SEARCH: null
  LOWEST: null
  HIGHEST: null
  EVEN_THRESHOLDS: null
  Count: {auc: '', roc: '', genuine: '', impostor: ''}
  count_pairs: pairs threads keep
auricle.metrics.estimate:
  Estimate: {value: '', subjects: '', shifts: '', is_rate: '', untested: ''}
  mean_estimate: values subjects
auricle.metrics.evaluation:
  FILE_NAME: null
  HISTOGRAM_EDGES: null
  Evaluation: {metrics: '', thresholds: '', reached: '', roc: '', histograms: '', estimates: '', save: self
      folder, load: cls folder}
  evaluate: embeddings subjects identities thresholds threads
auricle.metrics.fusion: {fuse: embeddings weights}
auricle.metrics.gallery:
  PROBES_AT_ONCE: null
  Rank1: {probes: '', hits: ''}
  rank1: embeddings identities seed
auricle.metrics.gini: {gini: eers}
auricle.metrics.holm: {holm: p_values}
auricle.metrics.intervals:
  TAIL: null
  Interval: {mean: '', low: '', high: ''}
  Comparison: {difference: '', low: '', high: '', p_value: ''}
  interval: runs
  compare: runs_a runs_b
auricle.metrics.jackknife: {jackknife: pairs count threads}
auricle.metrics.labels: {Labels: null, encode: labels rows what}
auricle.metrics.moments:
  FITS_IN_CACHE: null
  Moments: {count: '', mean: '', squares: '', of: scores, variance: self}
  d_prime: genuine impostor
auricle.metrics.pairs:
  TILE_HEIGHT: null
  TILE_WIDTH: null
  Tile: {rows: '', columns: ''}
  Pairs: {cosines: '', start: '', stop: '', tiles: self, mask: self tile, scores: self tile}
  AllPairs: {__init__: self embeddings subjects identities}
auricle.metrics.roc:
  FAR_ONE_IN: null
  OUTLINE_RATES: null
  THINNED_STEP: null
  Roc: {thresholds: '', genuine_below: '', impostor_below: '', genuine_pairs: '', impostor_pairs: '',
    far: self, tar: self, frr: self, at: self points, area: self, equal_error: self, at_far: self one_in,
    outline: self, thinned: self}
auricle.metrics.simulation: {simulate_embeddings: sizes width rng signal}
auricle.metrics.threads: {Job: null, MOST_BY_DEFAULT: null, thread_count: threads, share_out: work jobs
    threads}
auricle.metrics.verification: {Metrics: null, score: embeddings subjects threads, metrics_of: count}
auricle.models: {Network: null, build_model: null, create_model: null}
auricle.models.cosface:
  CosFaceLoss: {__init__: self classes width settings, forward: self embeddings labels, sample_classes: self
      labels}
auricle.models.dinov2:
  Dinov2: {backbone: '', __init__: self name num_classes canvas, embed: self pictures, feature_maps: self
      pictures, load_backbone: self folder, cam_layer: self, as_map: self activations}
auricle.models.factory: {create_model: name num_classes pretrained, build_model: name num_classes canvas
    weights}
auricle.models.iresnet:
  IResNet: {__init__: self name num_classes canvas, embed: self pictures, feature_maps: self pictures,
    cam_layer: self}
auricle.models.linear:
  FEWEST_ROWS: null
  FEWEST_PRODUCTS: null
  AnyModule: null
  linear: inputs weight bias
  Linear: {forward: self input}
  with_fast_linears: model
auricle.models.network:
  IMAGENET_MEAN: null
  IMAGENET_STD: null
  Network: {backbone: '', pixel_mean: '', pixel_std: '', __init__: self canvas num_features num_classes,
    input_size: self, forward: self pictures, embed: self pictures, feature_maps: self pictures, load_backbone: self
      folder, cam_layer: self, as_map: self activations, 'on': self device, freeze_backbone: self, train: self
      mode}
  tokens_as_map: tokens rows columns
auricle.models.own_network:
  OwnNetwork: {__init__: self name num_classes canvas, embed: self pictures, feature_maps: self pictures,
    load_backbone: self folder, cam_layer: self}
auricle.models.preprocessing:
  Preprocessing: {canvas: '', fit: '', fill: '', mean: '', std: '', place: self pictures, normalize: self
      pictures}
  constant: values beside
  stretched_for: model
  pixel_statistics: pictures
auricle.models.pretrained: {from_folder: model_class folder}
auricle.models.probed:
  Probed: {__init__: self base stage grid num_features num_classes, embed: self pictures, feature_maps: self
      pictures, cam_layer: self}
  pool_to_grid: feature_map grid
auricle.models.projected:
  Projected: {__init__: self base num_features, embed: self pictures}
auricle.models.refined:
  Refined: {__init__: self base mirror, embed: self pictures, averaged: self pictures}
auricle.models.sam2: {Floats: null, Decode: null, Encode: null, load_sam2: folder architecture device}
auricle.models.saving:
  Card: {name: '', classes: '', preprocessing: '', head: '', head_arguments: '', refinement: ''}
  save_model: folder model name classes preprocessing
  load_model: folder
auricle.models.segmenter:
  Segmenter: {__init__: self base width, forward: self pictures}
auricle.models.state: {weights_file: folder, read_tensors: folder, load_all: module tensors origin, misfit: origin
    detail}
auricle.models.timm_network:
  TimmNetwork: {backbone: '', __init__: self name num_classes canvas, embed: self pictures, feature_maps: self
      pictures, load_backbone: self folder, cam_layer: self, as_map: self activations}
auricle.models.vgg:
  Vgg: {__init__: self name num_classes canvas, embed: self pictures, feature_maps: self pictures, load_backbone: self
      folder, cam_layer: self}
auricle.models.vit:
  Vit: {__init__: self name num_classes canvas, embed: self pictures, feature_maps: self pictures, cam_layer: self,
    as_map: self activations}
auricle.models.yolo:
  YoloNetwork: {__init__: self size canvas, forward: self pictures, loss: self pictures boxes owners,
    load_backbone: self folder, restore: self fitted}
auricle.models.zero_shot:
  ZeroShotDetector: {__init__: self folder device square, detect: self pixels prompts scale text_threshold
      rivals}
auricle.preflight: {check_inputs: config datasets weights jobs, require_results_apart: config datasets}
auricle.recognizer: {}
auricle.recognizer.card:
  CARD: null
  CARD_FORMAT: null
  Threshold: {score: '', false_accept_rate: '', test_false_accept_rate: '', test_true_accept_rate: ''}
  Voter: {condition: '', weight: ''}
  ModelCard: {format_version: '', auricle: '', name: '', about: '', networks: '', chains: '', protocol: '',
    thresholds: ''}
  network_place: number
  read_card: folder
  obstacles: chains folders
auricle.recognizer.chain:
  Chain: {condition: '', max_side: '', steps: '', tools: '', side_tool: '', sides_after: '', step_place: self
      number}
  Folders: null
auricle.recognizer.committee:
  Committee: {__init__: self card folders device, __call__: self rows pictures sides}
auricle.recognizer.export: {export_model: results model out}
auricle.recognizer.finished_run:
  FinishedRun: {__init__: self results, chain: self condition dataset, model_of: self tool, stored: self
      place what}
auricle.recognizer.inputs:
  log: null
  Picture: null
  AT_ONCE: null
  Files: {root: '', rows: '', skipped: '', apply_exif: '', batches: self label}
  all_files: images
  files_of_subjects: images
  files_with_any_subjects: images
  as_pixels: picture
auricle.recognizer.preparer:
  Prepared: null
  Preparer: {__init__: self chain folders device root, __call__: self rows pictures sides}
auricle.recognizer.preparing: {COLUMNS: null, prepare_pictures: results images out condition device}
auricle.recognizer.recognizer:
  Embeddings: null
  Gallery: null
  load: folder device
  Recognizer: {__init__: self folder device, embed: self pictures, embed_files: self files, verify: self
      a b far, identify: self gallery probes top far threshold}
auricle.report: {}
auricle.report.comparisons: {comparisons_frame: plan}
auricle.report.curve_figures: {cmc_charts: series, learning_charts: plan series}
auricle.report.data_tables: {datasets_table: plan, dropped_table: plan, stages_table: plan, passed_through_table: plan,
  stage_title: plan job}
auricle.report.deocclusion: {colour: auc baseline, published_cells: '', gains: cells treated baseline}
auricle.report.deocclusion_figures: {restoration_strips: plan, occlusion_sheets: plan}
auricle.report.deocclusion_tables: {table1: config series, gains_table: config series}
auricle.report.ensembles_tables: {PaperRow: null, table2: series, paper_row: series, best_published_rank1: series,
  table5: plan}
auricle.report.figure:
  STYLE: null
  Chart: {name: '', caption: '', figure: '', write: self folder}
  panels: count title size columns
auricle.report.frames: {metrics_frame: plan, breakdowns_frame: plan}
auricle.report.lineage_table: {lineage_table: plan, weights_title: origin}
auricle.report.names: {set_title: config reference condition, ensembles_dataset: config reference condition,
  model_title: model, step_title: step, file_name: '', trained_note: key}
auricle.report.occlusion_tables: {occlusion_frame: plan, occlusion_table: plan frame, masks_table: plan,
  restored_table: plan}
auricle.report.outputs: {long_tables: plan, tables_by_section: plan long, write_tables: plan}
auricle.report.overlap: {DATASETS: null, AUC_COLUMNS: null, percentage_variation: aucs, equal_token_control: aucs,
  vit_runs: series, aucs_by_run: series, run_title: run, our_aucs: run, paper_dataset: series}
auricle.report.overlap_tables: {table1: plan, table2: series, overlap_table: series, dataset_column: series
    taken, setting_departures: series, data_departures: series}
auricle.report.page: {write_page: plan}
auricle.report.picture_figures: {gradcam_charts: plan, contact_sheets: plan}
auricle.report.provenance: {describe_run: plan}
auricle.report.published: {OVERLAP_RECIPE: null, published: table, ensembles_recipe: strategy dataset,
  departures: ours theirs own_canvas}
auricle.report.result_tables: {identification_table: series, verification_table: series, calibration_table: series,
  comparisons_table: config comparisons, breakdowns_table: config breakdowns}
auricle.report.series:
  SERIES_COLUMNS: null
  Series: {config: '', cells: '', first: self, key: self, title: self, trained_note: self, recipes: self,
    metrics: self, mean: self metric, text: self metric scale digits, estimates: self metric, interval: self
      metric, interval_text: self metric scale digits}
  series_of: plan study
  grouped: series
auricle.report.sheets: {PER_ROW: null, GREEN: null, RED: null, sheet: title headings, show: plot pixels
    caption, say_none: plot, draw_outline: plot mask, draw_box: plot edges colour, at_random: table}
auricle.report.table:
  NOT_RUN: null
  NOT_MEASURABLE: null
  LATEX_PACKAGES: null
  Table: {name: '', title: '', rows: '', labels: '', notes: '', colours: '', folded: '', columns: self,
    coloured_cells: self, cells: self, write: self folder, markdown: self, latex: self}
  latex_document: tables folder
auricle.report.verification_figures: {score_charts: series, overlap_charts: series}
auricle.runner:
  log: null
  Run: {job: '', out: '', snakemake: '', device: self, checkpoint: self}
  logged: snakemake label
  running: snakemake
auricle.store: {note_start: plan, configs_in_use: named, unused: configs, size_of: path, delete: paths}
auricle.studies: {}
auricle.studies.audit:
  Pictures: {name: '', origin: '', manifest: '', person: self subject}
  require_unseen: tested seen
auricle.studies.breakdowns: {BREAKDOWN_COLUMNS: null, ALL_GROUPS: null, Measure: null, write_breakdowns: manifest
    attributes measure out}
auricle.studies.embedding: {log: null, fit_embedder: images members out model recipe seed device weights
    checkpoint, embed: fitted images ids device}
auricle.studies.gradcam: {write_gradcam: fitted images out device, heat_maps: model inputs classes, peripheral_share: heat}
auricle.studies.identification: {fit_identifier: images split out model recipe seed device weights checkpoint,
  classify_embeddings: embeddings split out}
auricle.studies.identities: {read_members: members sides accessories, identities: members protocol}
auricle.studies.posteriors:
  Posteriors: {ids: '', classes: '', truth: '', probabilities: '', save: self folder, load: cls folder}
  committee: members
  write_ranks: posteriors manifest out breakdowns
auricle.studies.refinement: {refine: fitted sample out mirror whitening device, whitening_matrix: embeddings
    subjects strength}
auricle.studies.scores: {write_scores: out metrics estimates, read_metrics: folder, read_estimates: folder}
auricle.studies.timing: {log: null, measure_models: timing device}
auricle.studies.verification: {write_verification: embeddings members out protocol breakdowns calibration
    threads}
auricle.training: {}
auricle.training.augmentation: {augment: pictures settings fill, draw_warps: pictures settings, warp: pictures
    warps fill, warp_boxes: boxes warps size, recolor: pictures settings, blur: pictures radius, adjust_brightness: pictures
    factors, adjust_contrast: pictures factors, adjust_saturation: pictures factors, shift_hue: pictures
    turns}
auricle.training.canvases:
  log: null
  MOST_IN_MEMORY: null
  Canvases: {__init__: self pictures preprocessing device scratch}
auricle.training.checkpoint:
  log: null
  Checkpoint: {path: '', identity: '', every_seconds: '', of_data: self, save: self state, load: self}
auricle.training.compiling: {log: null, FEWEST_STEPS: null, pays_to_compile: device steps, compile_if_possible: model
    device}
auricle.training.descent:
  log: null
  Descent: {__init__: self model settings loss, autocast: self, step: self loss rate, state: self, restore: self
      state}
  learning_rate: settings step steps_per_epoch
auricle.training.inputs: {INFERENCE_BATCH: null, fit_preprocessing: recipe model training, as_input: canvases
    preprocessing device augmentation, input_batches: pictures preprocessing device, predict: function
    pictures preprocessing device, load_predictor: fitted device}
auricle.training.loop: {log: null, Objective: null, train: model objective samples settings seed checkpoint
    loss, epoch_batches: samples settings seed epoch}
auricle.training.precision: {log: null, number_format: mixed_precision device, computing_in: kind device,
  attention_for: kind, single_precision: ''}
auricle.training.probe:
  log: null
  Ridge: {stage: '', grid: '', weight: '', bias: '', trials: ''}
  fit_probe: backbone canvases labels recipe preprocessing
  fit_ridge: candidates labels views penalties
auricle.training.ridge:
  DualRidge: {__init__: self features targets group_size, held_out: self penalty, solve: self penalty}
auricle.training.segmenting: {fit_segmenter: tool lessons out device weights checkpoint}
auricle.user_code: {HANDOVER: null, PIXELS: null, SHAPES: null, UserCodeError: null, find: reference,
  set_up_step: reference options, apply_to_shard: handover out}
