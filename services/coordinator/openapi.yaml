openapi: 3.1.0
info:
  title: Symbio
  version: v1
  description: >-
    Tells near-identical kinds apart, and shows where it looked. Coordinates are pixels of the image
    as it is displayed, after EXIF rotation, from its top left. The paths under /v2 follow the Open
    Inference Protocol, and are not repeated here.
security: [{}, {token: []}]

paths:
  /v1/classify:
    post:
      operationId: classify
      summary: Classifies the objects in one image
      description: The parameters go with any kind of body, and are fields of the form too.
      parameters:
        - {name: box, in: query, schema: {$ref: "#/components/schemas/Form/properties/box"}}
        - {name: part, in: query, schema: {$ref: "#/components/schemas/Form/properties/part"}}
        - {name: model, in: query, schema: {$ref: "#/components/schemas/Form/properties/model"}}
        - {name: top_k, in: query, schema: {$ref: "#/components/schemas/Form/properties/top_k"}}
        - {name: label, in: query, schema: {$ref: "#/components/schemas/Form/properties/label"}}
        - name: min_confidence
          in: query
          schema: {$ref: "#/components/schemas/Form/properties/min_confidence"}
        - {name: extras, in: query, schema: {$ref: "#/components/schemas/Form/properties/extras"}}
      requestBody:
        required: true
        content:
          multipart/form-data: {schema: {$ref: "#/components/schemas/Form"}}
          application/octet-stream: {schema: {type: string, format: binary}}
          application/json: {schema: {$ref: "#/components/schemas/ClassifyRequest"}}
      responses:
        "200":
          description: The answer
          content: {application/json: {schema: {$ref: "#/components/schemas/ClassifyResponse"}}}
        "400": {$ref: "#/components/responses/Error", description: The request is at fault}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong}
        "404": {$ref: "#/components/responses/Error", description: There is no such model}
        "413": {$ref: "#/components/responses/Error", description: The body is too large}
        "429": {$ref: "#/components/responses/Error", description: Overloaded; safe to retry}
        "503": {$ref: "#/components/responses/Error", description: Unavailable; safe to retry}
        default: {$ref: "#/components/responses/Error"}
  /v1/models:
    get:
      operationId: listModels
      summary: Lists the models that requests can name, and the server's limits
      responses:
        "200":
          description: The models
          content: {application/json: {schema: {$ref: "#/components/schemas/ListModelsResponse"}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Error:
      description: The message names the cause
      content: {application/json: {schema: {$ref: "#/components/schemas/Failure"}}}
  schemas:
    Failure:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, status, message]
          properties:
            code: {type: integer, description: The HTTP status}
            status: {type: string, description: "A gRPC status code's name, such as NOT_FOUND"}
            message: {type: string}
    Form:
      type: object
      required: [image]
      properties:
        image:
          {type: string, format: binary, description: "JPEG, PNG, WebP, TIFF, GIF, BMP or HEIC"}
        box:
          type: array
          items: {type: string, examples: ["60,27,325,304"]}
          description: X,Y,W,H round each object. With none, the model looks for the objects.
        part:
          type: array
          items: {type: string}
          description: INDEX,X,Y of a part that a person has pointed at. It needs exactly one box.
        model: {type: string, description: "NAME, NAME@ALIAS or NAME@VERSION"}
        top_k: {type: integer, minimum: 0, description: "Predictions for each object; 0 means 5"}
        label: {type: array, items: {type: string}, description: Answers with these labels only}
        min_confidence:
          {type: number, minimum: 0, maximum: 1, description: Less confidence is `unknown`}
        extras:
          type: string
          default: mask,parts
          description: "`none`, or any of mask, parts, signature, contributions and preview"

    # The rest are the messages of symbio_service.proto, which says more of each field.
    ClassifyRequest:
      type: object
      required: [image]
      properties:
        image: {type: string, contentEncoding: base64}
        boxes: {type: array, items: {$ref: "#/components/schemas/Box"}}
        model: {type: string}
        top_k: {type: integer}
        extras: {$ref: "#/components/schemas/Extras"}
        labels: {type: array, items: {type: string}}
        min_confidence: {type: number}
        part_positions: {type: array, items: {$ref: "#/components/schemas/PartPosition"}}
    Box:
      type: object
      properties:
        x: {type: number}
        "y": {type: number}
        width: {type: number}
        height: {type: number}
    Extras:
      type: object
      properties:
        mask: {type: boolean}
        parts: {type: boolean}
        signature: {type: boolean}
        contributions: {type: boolean}
        preview: {type: boolean}
    PartPosition:
      type: object
      properties:
        box: {type: integer}
        part: {type: integer}
        x: {type: number}
        "y": {type: number}
    ClassifyResponse:
      type: object
      properties:
        objects:
          type: array
          items: {$ref: "#/components/schemas/Object"}
          description: In the order of the request's boxes, or else best first
        model: {type: string}
        model_version: {type: integer}
        model_digest: {type: string}
        image_width: {type: integer}
        image_height: {type: integer}
        preview: {type: string, contentEncoding: base64, contentMediaType: image/jpeg}
    Object:
      type: object
      properties:
        box: {$ref: "#/components/schemas/Box"}
        detection_score: {type: number}
        predictions:
          {type: array, items: {$ref: "#/components/schemas/Prediction"}, description: Best first}
        parts: {type: array, items: {$ref: "#/components/schemas/Part"}}
        mask: {$ref: "#/components/schemas/Mask"}
        signature: {type: array, items: {$ref: "#/components/schemas/Block"}}
        unknown: {type: boolean, description: Do not rely on the predictions}
        confidence: {type: number, description: A cautious chance that the first one is right}
        box_source:
          type: string
          enum:
            [BOX_SOURCE_UNSPECIFIED, BOX_SOURCE_REQUEST, BOX_SOURCE_FOUND, BOX_SOURCE_WHOLE_FRAME]
        contributions: {type: array, items: {$ref: "#/components/schemas/Contribution"}}
    Prediction:
      type: object
      properties:
        label: {type: string}
        probability: {type: number}
        score: {type: number}
    Part:
      type: object
      properties:
        name: {type: string}
        box: {$ref: "#/components/schemas/Box"}
    Mask:
      type: object
      properties:
        width: {type: integer}
        height: {type: integer}
        runs:
          type: array
          items: {type: integer}
          description: Lengths of background and foreground runs in turn, row by row
        box: {$ref: "#/components/schemas/Box", description: Where the grid is stretched}
    Block:
      type: object
      properties:
        name: {type: string}
        values: {type: array, items: {type: number}}
    Contribution:
      type: object
      properties:
        region: {type: string}
        score: {type: number}
    ListModelsResponse:
      type: object
      properties:
        models: {type: array, items: {$ref: "#/components/schemas/ModelInfo"}}
        limits: {$ref: "#/components/schemas/RequestLimits"}
    ModelInfo:
      type: object
      properties:
        name: {type: string}
        version: {type: integer}
        labels: {type: array, items: {type: string}}
        aliases: {type: object, additionalProperties: {type: integer}}
    RequestLimits:
      type: object
      properties:
        image_bytes: {type: integer}
        megapixels: {type: integer}
        boxes: {type: integer}
